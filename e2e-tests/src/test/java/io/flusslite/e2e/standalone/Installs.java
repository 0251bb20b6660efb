package io.flusslite.e2e.standalone;

import io.flusslite.e2e.Maven;
import io.flusslite.testkit.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Other projects' jars, which Maven fetches once for each JVM of tests. */
final class Installs {
    private static final Map<String, Path> FETCHED = new HashMap<>();

    private Installs() {}

    /** A folder with what a distribution has in {@code lib}, as its separate jars. */
    static Path flink(String version) throws IOException, InterruptedException {
        return fetch("flink=" + version);
    }

    static Path fluss() throws IOException, InterruptedException {
        return fetch("fluss=0.9.1-incubating");
    }

    private static synchronized Path fetch(String what) throws IOException, InterruptedException {
        if (!FETCHED.containsKey(what)) {
            Path project = Folders.createTemporary("fluss-lite-install-");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> Folders.delete(project)));
            Files.copy(Path.of("installs/pom.xml"), project.resolve("pom.xml"));
            Maven.run(project, Maven.CACHE, "-D" + what);
            FETCHED.put(what, project.resolve("lib"));
        }
        return FETCHED.get(what);
    }
}
