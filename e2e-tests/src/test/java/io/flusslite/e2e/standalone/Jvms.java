package io.flusslite.e2e.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Child JVMs with their logs in one folder. Closing kills them. */
final class Jvms implements AutoCloseable {
    static final Path BIN = Path.of(System.getProperty("java.home"), "bin");

    private final Path folder;
    private final List<Child> children = new ArrayList<>();

    /** One JVM, and all that it has printed. */
    record Child(Process process, Path log) {
        String output() throws IOException {
            return Files.readString(log);
        }

        String succeeds() throws IOException, InterruptedException {
            int status = process.waitFor();
            assertThat(status).as(output()).isZero();
            return output();
        }

        void kill() {
            process.destroyForcibly().onExit().join();
        }
    }

    Jvms(Path folder) {
        this.folder = folder;
    }

    Child java(List<String> flags, String classPath, String main, String... arguments)
            throws IOException {
        return run(
                Stream.of(
                                List.of(
                                        BIN.resolve("java").toString(),
                                        "-Xmx768m",
                                        "-XX:+UseSerialGC",
                                        "-XX:TieredStopAtLevel=1"),
                                List.of("-Djava.io.tmpdir=" + folder, "-cp", classPath),
                                flags,
                                List.of(main),
                                List.of(arguments))
                        .flatMap(List::stream)
                        .toList());
    }

    Child run(List<String> command) throws IOException {
        Path log = folder.resolve(children.size() + ".log");
        Process process =
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start();
        children.add(new Child(process, log));
        return children.get(children.size() - 1);
    }

    /** The logs go to the test's own output, since the folder goes with the test. */
    @Override
    public void close() throws IOException {
        children.forEach(Child::kill);
        for (Child child : children) {
            System.out.println(child.log() + ":\n" + child.output());
        }
    }
}
