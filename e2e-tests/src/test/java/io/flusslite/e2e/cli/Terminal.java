package io.flusslite.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs {@code bin/fluss-lite} as a user would, in a folder of the test's own, and cleans up. */
public final class Terminal implements BeforeEachCallback, AfterEachCallback {
    static final Path CHECKOUT = Path.of("").toAbsolutePath().getParent();

    private final List<ProcessHandle> started = new ArrayList<>();
    private Path folder;

    /** A command that has been started. */
    public record Command(Process process, Path outFile, Path errFile) {
        String out() throws IOException {
            return Files.readString(outFile);
        }

        String err() throws IOException {
            return Files.readString(errFile);
        }

        int status() throws InterruptedException {
            assertThat(process.waitFor(Testbed.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .as("it has ended")
                    .isTrue();
            return process.exitValue();
        }

        public Command succeeds() throws Exception {
            assertThat(status()).as(err()).isZero();
            return this;
        }

        /** Checks that it fails with no stack trace, and returns all that it said. */
        String failure() throws Exception {
            assertThat(status()).as(err()).isEqualTo(1);
            assertThat(out() + err()).doesNotContain("\tat ", "Exception in thread");
            return err();
        }

        void awaitOutput(String text) {
            Testbed.eventually()
                    .failFast(
                            () -> {
                                if (!process.isAlive()) {
                                    assertThat(out()).as(err()).contains(text);
                                }
                            })
                    .untilAsserted(() -> assertThat(out()).contains(text));
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        folder = Files.createTempDirectory("fluss-lite cli ").toRealPath();
        Files.createDirectory(temporaryFiles());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        for (ProcessHandle process : started) {
            List<ProcessHandle> family =
                    Stream.concat(process.descendants(), Stream.of(process)).toList();
            family.forEach(ProcessHandle::destroyForcibly);
            process.onExit().join();
        }
        Folders.delete(folder);
    }

    /** The working folder. Its name has spaces. */
    Path folder() {
        return folder;
    }

    Path temporaryFiles() {
        return folder.resolve("tmp");
    }

    /** Starts the checkout's launcher, which may not build. */
    public Command start(String... arguments) throws IOException {
        return start(
                CHECKOUT.resolve("bin/fluss-lite"), Map.of("FLUSS_LITE_NO_BUILD", "1"), arguments);
    }

    Command start(Path launcher, Map<String, String> environment, String... arguments)
            throws IOException {
        Path out = folder.resolve(started.size() + ".out");
        Path err = folder.resolve(started.size() + ".err");
        ProcessBuilder command = new ProcessBuilder(launcher.toString());
        command.command().addAll(List.of(arguments));
        command.environment().remove("FLUSS_LITE_NO_BUILD");
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().put("JAVA_OPTS", "-Djava.io.tmpdir=tmp -XX:TieredStopAtLevel=1");
        command.environment().put("XDG_STATE_HOME", folder.resolve("state").toString());
        command.environment().putAll(environment);
        Process process =
                command.directory(folder.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start();
        started.add(process.toHandle());
        return new Command(process, out, err);
    }
}
