package io.flusslite.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Maven;
import io.flusslite.e2e.cli.Terminal.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ways to install: the archive, unpacked on a path with spaces, and a clone. */
class ArchiveIT {
    private static final String NAME = "fluss-lite-" + Maven.VERSION;
    private static final Pattern READY = Pattern.compile("ready on (\\S+) ");
    private static final Path SHELL = Path.of("/bin/sh");

    @RegisterExtension final Terminal terminal = new Terminal();

    @Test
    void theArchiveRunsAServerAndTheQuickStart() throws Exception {
        Path home = unpack();

        assertServesAcrossAKill(home, Map.of());
        assertRunsTheQuickStart(home, Map.of());
        assertThat(home.resolve("connector/flink-connector-" + NAME + "-sql.jar")).isNotEmptyFile();
    }

    @Test
    @Tag("slow")
    @Timeout(600)
    void theArchiveRunsTheDrill() throws Exception {
        assertRunsTheDrill(unpack(), Map.of());
    }

    @Test
    @Tag("slow")
    void theServerRunsOnJdk25() throws Exception {
        String jdk = System.getenv("JDK25_HOME");
        assertThat(jdk).as("Set JDK25_HOME to the folder of a JDK 25").isNotNull();
        assertThat(Path.of(jdk, "release")).content().contains("JAVA_VERSION=\"25");

        assertServesAcrossAKill(unpack(), Map.of("JAVA_HOME", jdk));
    }

    @Test
    @Tag("slow")
    @Timeout(1200)
    void aFreshCloneBuildsItselfAndRunsAllThree() throws Exception {
        // From the files as they are, so that this tests the change that is not yet committed.
        String clone =
                """
                git init -q --bare origin
                git --git-dir=origin --work-tree="$1" add -A
                git --git-dir=origin --work-tree="$1" -c user.name=test -c user.email=test@localhost commit -qm all
                git clone -q "file://$PWD/origin" "a clone"
                """;
        terminal.start(SHELL, Map.of(), "-ec", clone, "sh", Terminal.CHECKOUT.toString())
                .succeeds();
        Path home = terminal.folder().resolve("a clone");
        Files.write(home.resolve(".mvn/maven.config"), Maven.flags(Maven.CACHE));
        Map<String, String> withMaven = Map.of("PATH", Maven.BIN + ":" + System.getenv("PATH"));

        assertRunsTheQuickStart(home, withMaven);
        assertServesAcrossAKill(home, withMaven);
        assertRunsTheDrill(home, withMaven);
    }

    @Test
    void theNoticeNamesEveryBundledLibraryAndNoOther() throws IOException {
        List<String> credited = find("(?m)^  ([a-z][\\w.-]+) {2,}", "NOTICE").toList();
        List<String> bundled =
                Stream.concat(groupsIn("fluss-lite-server"), groupsIn("fluss-lite-shell"))
                        .filter(group -> !group.equals("io.flusslite"))
                        .distinct()
                        .toList();

        assertThat(credited).isNotEmpty().containsExactlyInAnyOrderElementsOf(bundled);
    }

    private void assertServesAcrossAKill(Path home, Map<String, String> environment)
            throws Exception {
        Files.writeString(
                terminal.folder().resolve("stock.csv"), "item,amount\nnails,100\nscrews,40\n");
        Path launcher = home.resolve("bin/fluss-lite");
        String[] serve = {
            "server", "--port", "0", "--http-port", "0", "-D", "kv.snapshot.interval=100ms"
        };

        // Or a start would do this in the background, and for longer than the test lasts.
        terminal.start(launcher, environment, "warm-up").succeeds();
        Command first = terminal.start(launcher, environment, serve);
        terminal.start(
                        launcher,
                        environment,
                        "import",
                        "fluss.stock",
                        "stock.csv",
                        "--create",
                        "--key",
                        "item",
                        "--bootstrap",
                        address(first))
                .succeeds();
        first.process().destroyForcibly().waitFor();
        Command second = terminal.start(launcher, environment, serve);
        Command export =
                terminal.start(
                                launcher,
                                environment,
                                "export",
                                "fluss.stock",
                                "--bootstrap",
                                address(second))
                        .succeeds();

        assertThat(export.out().lines()).containsExactly("item,amount", "nails,100", "screws,40");
        assertThat(first.err() + second.err() + export.err())
                .as("the JVM's own warnings")
                .doesNotContain("WARNING");
        second.process().destroy();
        second.succeeds();
    }

    private void assertRunsTheQuickStart(Path home, Map<String, String> environment)
            throws Exception {
        assertThat(
                        runToItsEnd(
                                home,
                                environment,
                                "sql",
                                "-f",
                                home.resolve("examples/quickstart.sql").toString()))
                .contains("+U[1, shipped, 20.00]");
    }

    private void assertRunsTheDrill(Path home, Map<String, String> environment) throws Exception {
        assertThat(
                        runToItsEnd(
                                home,
                                environment,
                                "drill",
                                home.resolve("examples/drill.sql").toString()))
                .contains("10 of 10 passed");
    }

    /** Limited by the test's timeout, as a build may take longer than other waits. */
    private String runToItsEnd(Path home, Map<String, String> environment, String... arguments)
            throws Exception {
        Command command = terminal.start(home.resolve("bin/fluss-lite"), environment, arguments);
        command.process().waitFor();
        return command.succeeds().out();
    }

    private Path unpack() throws Exception {
        String archive = Terminal.CHECKOUT.resolve("target/" + NAME + ".tar.gz").toString();
        terminal.start(Path.of("tar"), Map.of(), "-xzf", archive).succeeds();
        return terminal.folder().resolve(NAME);
    }

    private static String address(Command server) throws IOException {
        server.awaitOutput("is ready on");
        Matcher ready = READY.matcher(server.out());
        assertThat(ready.find()).isTrue();
        return ready.group(1);
    }

    private static Stream<String> groupsIn(String module) throws IOException {
        return find("(?m)^ +([\\w.-]+):", module + "/target/bundled.txt");
    }

    private static Stream<String> find(String pattern, String file) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(Terminal.CHECKOUT.resolve(file)))
                .results()
                .map(match -> match.group(1));
    }
}
