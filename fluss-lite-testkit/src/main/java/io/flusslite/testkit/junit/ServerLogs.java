package io.flusslite.testkit.junit;

import io.flusslite.testkit.Deployment;
import io.flusslite.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the servers have logged since a test began. */
final class ServerLogs {
    static final int SHOWN_LINES = 30;
    private static final int MAX_NAME_CHARS = 100;

    private final Deployment deployment;
    private final List<Integer> starts;

    /** Not a failure, only the way to have text printed with one. */
    private static final class Excerpt extends Exception {
        private static final long serialVersionUID = 1L;

        Excerpt(String text) {
            super(text, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
        }

        @Override
        public String getLocalizedMessage() {
            return "\n" + getMessage();
        }
    }

    ServerLogs(Deployment deployment) {
        this.deployment = deployment;
        starts = deployment.nodes().stream().map(node -> node.log().length()).toList();
    }

    /** The build's output folder, by Maven's or Gradle's convention, or else a temporary one. */
    static Path defaultFolder() {
        return Stream.of("target", "build")
                .map(Path::of)
                .filter(Files::isDirectory)
                .findFirst()
                .orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir")))
                .resolve("fluss-lite-logs");
    }

    /** Saves each node's log, which would go with the node, and adds its end to the failure. */
    void attachTo(Throwable failure, Path folder, String test) {
        List<ServerProcess> nodes = deployment.nodes();
        for (int id = 0; id < nodes.size(); id++) {
            String log = nodes.get(id).log().substring(id < starts.size() ? starts.get(id) : 0);
            String who = nodes.size() == 1 ? "The server" : "Node " + id;
            List<String> lines = log.lines().toList();
            failure.addSuppressed(
                    new Excerpt(
                            lines.isEmpty()
                                    ? who + " logged nothing during this test."
                                    : "%s's log of this test %s. It ends:%n%s"
                                            .formatted(
                                                    who,
                                                    save(
                                                            log,
                                                            folder,
                                                            nodes.size() == 1
                                                                    ? test
                                                                    : test + "-node-" + id),
                                                    String.join(
                                                            "\n",
                                                            lines.subList(
                                                                    Math.max(
                                                                            0,
                                                                            lines.size()
                                                                                    - SHOWN_LINES),
                                                                    lines.size())))));
        }
    }

    private static String save(String log, Path folder, String name) {
        String safe = name.replaceAll("[^\\w.-]", "_");
        try {
            Path file =
                    Files.createTempFile(
                            Files.createDirectories(folder),
                            safe.substring(Math.max(0, safe.length() - MAX_NAME_CHARS)) + "-",
                            ".log");
            return "is in " + Files.writeString(file, log).toAbsolutePath();
        } catch (IOException e) {
            return "could not be saved (" + e + ")";
        }
    }
}
