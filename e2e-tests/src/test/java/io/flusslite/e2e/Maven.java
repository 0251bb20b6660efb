package io.flusslite.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the Maven of this build, with its settings. */
public final class Maven {
    /** Of the jars under test. */
    public static final String VERSION = System.getProperty("build.version");

    /** The local repository of this build. */
    public static final Path CACHE = Path.of(System.getProperty("build.repository"));

    public static final Path BIN = Path.of(System.getProperty("build.maven"), "bin");

    private Maven() {}

    /** Returns what it printed, or fails with that. */
    public static String run(Path project, Path repository, String... arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(BIN.resolve("mvn").toString()));
        command.addAll(flags(repository));
        command.addAll(List.of(arguments));
        Path log = project.resolve("maven.log");
        ProcessBuilder builder =
                new ProcessBuilder(command)
                        .directory(project.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().merge("MAVEN_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
        builder.environment()
                .keySet()
                .removeAll(List.of("MAVEN_PROJECTBASEDIR", "MAVEN_BASEDIR", "MAVEN_ARGS"));
        Process maven = builder.start();
        try {
            int status = maven.waitFor();
            String output = Files.readString(log);
            assertThat(status).as(output).isZero();
            return output;
        } finally {
            maven.descendants().forEach(ProcessHandle::destroyForcibly);
            maven.destroyForcibly().waitFor();
        }
    }

    /** What makes another Maven find libraries where this one does. */
    public static List<String> flags(Path repository) {
        List<String> flags =
                new ArrayList<>(
                        List.of(
                                "--batch-mode",
                                "--no-transfer-progress",
                                "-Dmaven.repo.local=" + repository));
        if (Files.isRegularFile(Path.of(System.getProperty("build.settings")))) {
            flags.add("--settings=" + System.getProperty("build.settings"));
        }
        if (System.getProperty("build.mode").equals("offline=true")) {
            flags.add("--offline");
        }
        return flags;
    }
}
