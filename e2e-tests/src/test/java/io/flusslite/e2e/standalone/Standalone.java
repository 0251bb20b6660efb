package io.flusslite.e2e.standalone;

import static io.flusslite.e2e.Testbed.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Jars;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.testkit.ReservedPorts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/**
 * A Flink session cluster on loopback: a JobManager, a TaskManager and each client in its own JVM.
 */
final class Standalone implements AutoCloseable {
    /** Where the connector's -sql jar is put. */
    enum Placement {
        LIB,
        USER_JAR
    }

    private static final Path CONNECTOR = Jars.of(FlussLiteSink.class);
    private static final Pattern UNFINISHED_JOB =
            Pattern.compile("\"id\":\"(\\w+)\",\"status\":\"(?!FINISHED|CANCELED|FAILED)");

    private final ReservedPorts ports = ReservedPorts.reserve();
    private final HttpClient http = HttpClient.newHttpClient();
    private final Path folder;
    private final Jvms jvms;
    private final List<Path> lib = new ArrayList<>();
    private final List<Path> userJars = new ArrayList<>();
    private final List<String> flags = new ArrayList<>();
    private Jvms.Child taskManager;

    /** Starts nothing. */
    Standalone(String version, Placement placement, Path parent) throws Exception {
        folder = Files.createDirectory(parent.resolve("flink-" + version));
        jvms = new Jvms(folder);
        lib.add(Installs.flink(version).resolve("*"));
        userJars.add(jarOfJobs());
        (placement == Placement.LIB ? lib : userJars).add(CONNECTOR);
    }

    /** Adds a jar to {@code lib}, with the JVM flag that it needs. */
    Standalone with(Path jar, String flag) {
        lib.add(jar);
        flags.add(flag);
        return this;
    }

    Standalone start() throws IOException {
        Files.write(
                folder.resolve("config.yaml"),
                options().entrySet().stream()
                        .map(option -> option.getKey() + ": " + option.getValue())
                        .toList());
        daemon("entrypoint.StandaloneSessionClusterEntrypoint");
        startTaskManager();
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(get("/overview", "taskmanagers")).contains("1"));
        return this;
    }

    /**
     * Runs a program of the package {@code jobs}, as {@code flink run} would, and returns its
     * output.
     */
    String run(Class<?> main, String... arguments) throws Exception {
        List<String> client = new ArrayList<>(flags);
        client.add("-Dflink.conf=" + folder);
        String classPath = classPath(lib) + ":" + classPath(userJars);
        return jvms.java(client, classPath, main.getName(), arguments).succeeds();
    }

    void replaceTaskManager() throws IOException {
        taskManager.kill();
        startTaskManager();
    }

    /** What {@code jcmd} says about the TaskManager. */
    String inspect(String command) throws Exception {
        return jvms.run(
                        List.of(
                                Jvms.BIN.resolve("jcmd").toString(),
                                "" + taskManager.process().pid(),
                                command))
                .succeeds();
    }

    /** The path of the one job that has not ended. */
    String runningJob() throws Exception {
        List<String> running =
                UNFINISHED_JOB
                        .matcher(send(request("/jobs")))
                        .results()
                        .map(job -> "/jobs/" + job.group(1))
                        .toList();
        assertThat(running).hasSize(1);
        return running.get(0);
    }

    String stopWithSavepoint() throws Exception {
        String job = runningJob();
        String request =
                "{\"targetDirectory\": \"%s\"}".formatted(folder.resolve("savepoints").toUri());
        String answer =
                send(request(job + "/stop").POST(HttpRequest.BodyPublishers.ofString(request)));
        String operation = job + "/savepoints/" + field(answer, "request-id").orElseThrow();
        return eventually()
                .until(() -> get(operation, "location"), Optional::isPresent)
                .orElseThrow();
    }

    /** The first scalar of this name in what the REST API has at a path. */
    Optional<String> get(String path, String field) throws IOException, InterruptedException {
        return field(send(request(path)), field);
    }

    @Override
    public void close() throws IOException {
        try (ports) {
            jvms.close();
        }
    }

    private Map<String, String> options() {
        Map<String, String> options = new TreeMap<>(Testbed.onLoopback().toMap());
        options.put("jobmanager.rpc.port", "" + ports.first());
        options.put("rest.port", "" + ports.second());
        options.put("rest.bind-port", "" + ports.second());
        options.put("web.refresh-interval", "100");
        options.put("execution.target", "remote");
        options.put("execution.attached", "true");
        options.put(
                "pipeline.jars",
                userJars.stream().map(jar -> "'" + jar.toUri() + "'").toList().toString());
        options.put("parallelism.default", "2");
        options.put("state.backend.type", "rocksdb");
        options.put(
                "execution.checkpointing.dir", folder.resolve("checkpoints").toUri().toString());
        options.put("heartbeat.interval", "1000");
        options.put("taskmanager.numberOfTaskSlots", "4");
        // A distribution's scripts work these out.
        options.put("taskmanager.cpu.cores", "2");
        Stream.of("task.heap.size", "managed.size")
                .forEach(part -> options.put("taskmanager.memory." + part, "512m"));
        Stream.of(
                        "framework.heap.size",
                        "framework.off-heap.size",
                        "task.off-heap.size",
                        "network.min",
                        "network.max",
                        "jvm-metaspace.size",
                        "jvm-overhead.min",
                        "jvm-overhead.max")
                .forEach(part -> options.put("taskmanager.memory." + part, "128m"));
        return options;
    }

    private void startTaskManager() throws IOException {
        taskManager = daemon("taskexecutor.TaskManagerRunner");
    }

    private Jvms.Child daemon(String main) throws IOException {
        List<String> all = new ArrayList<>(flags);
        all.add("-XX:SoftRefLRUPolicyMSPerMB=0"); // Caches that hold classes softly are no leak.
        return jvms.java(
                all,
                classPath(lib),
                "org.apache.flink.runtime." + main,
                "--configDir",
                folder.toString());
    }

    private Path jarOfJobs() {
        Path jar = folder.resolve("jobs.jar");
        String jobs = "io/flusslite/e2e/standalone/jobs";
        int status =
                ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                "cf",
                                jar.toString(),
                                "-C",
                                Jars.of(Standalone.class).toString(),
                                jobs);
        assertThat(status).isZero();
        return jar;
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + ports.second() + path));
    }

    private String send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return http.send(request.build(), HttpResponse.BodyHandlers.ofString()).body();
    }

    private static Optional<String> field(String json, String name) {
        return Pattern.compile("\"" + name + "\":\"?([^\",}]+)")
                .matcher(json)
                .results()
                .map(match -> match.group(1))
                .findFirst();
    }

    private static String classPath(List<Path> jars) {
        return jars.stream().map(Path::toString).collect(joining(":"));
    }
}
