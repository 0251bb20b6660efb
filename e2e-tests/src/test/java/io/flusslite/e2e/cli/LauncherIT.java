package io.flusslite.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.cli.Terminal.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** When the launcher builds. Its checkout here is a skeleton, and Maven a script that counts. */
class LauncherIT {
    @RegisterExtension final Terminal terminal = new Terminal();

    private Path checkout;
    private Path link;

    @BeforeEach
    void layOutACheckout() throws IOException {
        checkout = Files.createDirectories(terminal.folder().resolve("a checkout/bin")).getParent();
        Files.copy(
                Terminal.CHECKOUT.resolve("bin/fluss-lite"),
                checkout.resolve("bin/fluss-lite"),
                StandardCopyOption.COPY_ATTRIBUTES);
        link =
                Files.createSymbolicLink(
                        terminal.folder().resolve("link"), Path.of("a checkout/bin/fluss-lite"));
        Files.createFile(checkout.resolve("pom.xml"));
        for (String module : List.of("fluss-lite-common", "fluss-lite-server")) {
            Files.createDirectories(checkout.resolve(module + "/src/main"));
            Files.createFile(checkout.resolve(module + "/pom.xml"));
        }
        maven(
                "mkdir -p fluss-lite-server/target && cp \"$REAL\"/*-all.jar fluss-lite-server/target");
    }

    @Test
    void buildsOnceForManyAndAgainWhenASourceIsNewer() throws Exception {
        for (Command command : List.of(launch(), launch(), launch())) {
            assertThat(command.succeeds().out()).contains("--data-dir");
        }
        assertThat(launch().succeeds().err()).isEmpty();
        assertThat(checkout.resolve("builds")).content().hasLineCount(1);

        Path source = Files.createFile(checkout.resolve("fluss-lite-common/src/main/New.java"));
        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(60)));
        assertThat(launch().succeeds().err()).contains("Building fluss-lite-server");
        assertThat(checkout.resolve("builds")).content().hasLineCount(2);
    }

    @Test
    void neverRunsWhatAFailedBuildLeft() throws Exception {
        maven(
                "mkdir -p fluss-lite-server/target; touch fluss-lite-server/target/fluss-lite-server-1-all.jar; echo no disk; exit 1");

        assertThat(launch().failure()).contains("no disk", "The build failed");
        assertThat(launch().failure()).contains("The build failed");
    }

    @Test
    void breaksTheLockOfABuildThatWasKilled() throws Exception {
        long ended = terminal.start("--help").succeeds().process().pid();
        Files.createSymbolicLink(
                Files.createDirectory(checkout.resolve("target")).resolve("build.lock"),
                Path.of(Long.toString(ended)));

        assertThat(launch().succeeds().err()).contains("Built in");
    }

    @Test
    void anArchiveOfClassesServesUntilTheJarChanges(@TempDir Path noSpaces) throws Exception {
        // JDK 17 takes no classes from an archive if their jar's path has a space.
        checkout = Files.move(checkout, noSpaces.resolve("checkout"));
        link = checkout.resolve("bin/fluss-lite");
        launch().succeeds();
        Map<String, String> logging =
                Map.of("JAVA_OPTS", "-Xlog:class+load:file=classes::filecount=0");
        Path classes = terminal.folder().resolve("classes");
        String fromArchive = "cli.Main source: shared objects file";

        terminal.start(link, Map.of(), "warm-up").succeeds();
        assertThat(terminal.start(link, logging, "server", "--help").succeeds().out())
                .startsWith("Usage");
        assertThat(classes).content().contains(fromArchive);

        try (Stream<Path> files = Files.list(checkout.resolve("fluss-lite-server/target"))) {
            Files.setLastModifiedTime(
                    files.filter(file -> file.toString().endsWith(".jar")).findAny().orElseThrow(),
                    FileTime.from(Instant.now().plusSeconds(60)));
        }
        assertThat(terminal.start(link, logging, "server", "--help").succeeds().out())
                .startsWith("Usage");
        assertThat(classes).content().contains("cli.Main ").doesNotContain(fromArchive);
    }

    @Test
    void saysWhatIsMissing() throws Exception {
        assertThat(terminal.start(link, Map.of("FLUSS_LITE_NO_BUILD", "1"), "server").failure())
                .contains("is not built", "mvn package");
        assertThat(terminal.start(link, Map.of("JAVA_HOME", "nowhere"), "server").failure())
                .contains("Install JDK 17");
    }

    @Test
    void listsEveryCommandWithNothingBuilt() throws Exception {
        assertThat(terminal.start(link, Map.of()).succeeds().out())
                .contains("sql", "server", "lease list", "lease drop");
    }

    private void maven(String body) throws IOException {
        Path mvn =
                Files.writeString(
                        checkout.resolve("bin/mvn"), "#!/bin/sh\necho \"$@\" >> builds\n" + body);
        assertThat(mvn.toFile().setExecutable(true)).isTrue();
    }

    private Command launch() throws IOException {
        return terminal.start(
                link,
                Map.of(
                        "PATH",
                        checkout.resolve("bin") + ":" + System.getenv("PATH"),
                        "REAL",
                        Terminal.CHECKOUT.resolve("fluss-lite-server/target").toString()),
                "server",
                "--help");
    }
}
