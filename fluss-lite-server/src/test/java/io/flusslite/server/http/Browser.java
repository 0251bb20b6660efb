package io.flusslite.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.flusslite.common.json.Json;
import io.flusslite.server.node.TestNode;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Headless Chromium from PATH. The few WebDriver commands that tests need are plain JSON over HTTP.
 */
final class Browser implements AutoCloseable {
    static final String TAB = "\uE004";
    static final String ENTER = "\uE007";

    private static final Pattern PORT = Pattern.compile("started successfully on port (\\d+)\\.");

    private final Process driver;
    private String url;

    /** Skips the test if there is no browser, unless the environment has REQUIRE_BROWSER. */
    Browser(Path folder) throws IOException {
        Optional<Path> chromium = onPath("chromium").or(() -> onPath("chromium-browser"));
        Optional<Path> chromedriver = onPath("chromedriver");
        if (chromium.isEmpty() || chromedriver.isEmpty()) {
            String reason =
                    "The console is not tested: that needs chromium and chromedriver on PATH.";
            assertThat(System.getenv("REQUIRE_BROWSER")).withFailMessage(reason).isNull();
            new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8)
                    .println(reason); // Maven hides System.err.
            assumeTrue(false, reason);
        }
        Path log = folder.resolve("chromedriver.log");
        driver =
                new ProcessBuilder(chromedriver.orElseThrow().toString(), "--port=0")
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start();
        try {
            TestNode.eventually(() -> assertThat(Files.readString(log)).containsPattern(PORT));
            url =
                    "http://127.0.0.1:"
                            + PORT.matcher(Files.readString(log))
                                    .results()
                                    .findFirst()
                                    .orElseThrow()
                                    .group(1)
                            + "/session";
            Map<String, ?> options =
                    Map.of("binary", chromium.orElseThrow().toString(), "args", arguments(folder));
            Map<String, ?> wanted =
                    Map.of(
                            "goog:chromeOptions",
                            options,
                            "goog:loggingPrefs",
                            Map.of("browser", "ALL"));
            url +=
                    "/"
                            + post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                                    .get("sessionId")
                                    .asText();
        } catch (IOException | RuntimeException | AssertionError e) {
            kill();
            throw e;
        }
    }

    void open(String address) {
        post("/url", Map.of("url", address));
    }

    /** Runs the body of a function in the page, and waits if that returns a promise. */
    JsonNode run(String script, Object... arguments) {
        return post("/execute/sync", Map.of("script", script, "args", arguments));
    }

    /** The text of each element that matches. */
    List<String> texts(String selector) {
        return run(
                        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
                        selector)
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    void click(String selector) {
        post(
                "/element/"
                        + post("/element", Map.of("using", "css selector", "value", selector))
                                .elements()
                                .next()
                                .asText()
                        + "/click",
                Map.of());
    }

    /** Presses each character's key, wherever the focus is. */
    void type(String keys) {
        List<?> presses =
                keys.chars()
                        .mapToObj(Character::toString)
                        .flatMap(
                                key ->
                                        Stream.of("keyDown", "keyUp")
                                                .map(type -> Map.of("type", type, "value", key)))
                        .toList();
        post(
                "/actions",
                Map.of(
                        "actions",
                        List.of(Map.of("type", "key", "id", "keyboard", "actions", presses))));
    }

    /** The scheme is "light" or "dark". */
    void show(int width, int height, String scheme) {
        devTools(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
        devTools(
                "Emulation.setEmulatedMedia",
                Map.of(
                        "features",
                        List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    /** Leaves a picture in target/screenshots, for people to look at. */
    void screenshot(String name) throws IOException {
        byte[] png =
                Base64.getDecoder()
                        .decode(devTools("Page.captureScreenshot", Map.of()).get("data").asText());
        Files.write(
                Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"), png);
    }

    /**
     * What the page has logged since the last call: script errors, failed loads and broken
     * policies.
     */
    List<String> log() {
        return post("/se/log", Map.of("type", "browser")).findValuesAsText("message");
    }

    @Override
    public void close() throws IOException {
        try {
            HttpURLConnection quit = connect("");
            quit.setRequestMethod("DELETE");
            quit.getInputStream().close();
        } finally {
            kill();
        }
    }

    private void kill() {
        List<ProcessHandle> started =
                Stream.concat(driver.descendants(), Stream.of(driver.toHandle())).toList();
        started.forEach(ProcessHandle::destroyForcibly);
        driver.onExit().join();
    }

    private JsonNode devTools(String command, Map<String, ?> parameters) {
        return post("/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
    }

    private JsonNode post(String path, Map<String, ?> command) {
        try {
            HttpURLConnection call = connect(path);
            call.setRequestProperty("Content-Type", "application/json");
            call.setDoOutput(true);
            call.getOutputStream().write(Json.write(command));
            boolean succeeded = call.getResponseCode() == 200;
            try (InputStream in = succeeded ? call.getInputStream() : call.getErrorStream()) {
                JsonNode value =
                        Json.read(in.readAllBytes(), JsonNode.class, "The driver's answer")
                                .get("value");
                assertThat(succeeded)
                        .withFailMessage("%s failed: %s", command, value.path("message"))
                        .isTrue();
                return value;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private HttpURLConnection connect(String path) throws IOException {
        HttpURLConnection call =
                (HttpURLConnection) URI.create(url + path).toURL().openConnection(Proxy.NO_PROXY);
        call.setReadTimeout((int) TestNode.PATIENCE.toMillis());
        return call;
    }

    private static List<String> arguments(Path folder) {
        List<String> arguments =
                new ArrayList<>(
                        List.of(
                                "--headless",
                                "--disable-gpu",
                                "--hide-scrollbars",
                                "--disable-quic",
                                "--no-first-run",
                                "--no-proxy-server",
                                "--disable-background-networking",
                                "--disable-component-update",
                                "--disable-sync",
                                "--disable-dev-shm-usage",
                                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                                "--user-data-dir=" + folder.resolve("profile")));
        if (System.getProperty("user.name").equals("root")) {
            arguments.add("--no-sandbox"); // It does not start as root otherwise.
        }
        return arguments;
    }

    private static Optional<Path> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
