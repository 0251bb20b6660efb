package io.flusslite.e2e.resources;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.flink.LocalFlink;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs a class's {@code main} in a JVM of its own, for what the tests' JVM is too roomy to show.
 */
final class ChildFlink {
    private static final long LIMIT_MINUTES = 4;

    private ChildFlink() {}

    /** What the child does with a batch session in the test's database. */
    interface Work {
        void run(TableEnvironment sql) throws Exception;
    }

    /** In the parent: fails with the child's output unless it succeeds. */
    static void run(Class<?> main, Testbed bed, Path folder, String... jvmOptions)
            throws Exception {
        List<String> command =
                new ArrayList<>(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                "-XX:+UseSerialGC",
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+ExitOnOutOfMemoryError",
                                "-Djava.io.tmpdir=" + folder,
                                "-cp",
                                System.getProperty("java.class.path")));
        command.addAll(List.of(jvmOptions));
        command.addAll(List.of(main.getName(), bed.bootstrapServers(), bed.database()));
        Path output = folder.resolve("output");
        Process child =
                new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(output.toFile())
                        .start();
        try {
            boolean succeeded =
                    child.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES) && child.exitValue() == 0;
            assertThat(succeeded).as("The child said:%n%s", Files.readString(output)).isTrue();
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    /** In the child: does the work on a cluster in its JVM, and ends that. */
    static void serve(String[] arguments, Map<String, String> jobOptions, Work work) {
        try {
            LocalFlink flink =
                    LocalFlink.start(
                            Map.of(
                                    "taskmanager.memory.network.min",
                                    "16mb",
                                    "taskmanager.memory.network.max",
                                    "16mb",
                                    "taskmanager.memory.framework.off-heap.batch-shuffle.size",
                                    "4mb"));
            Map<String, String> options = new HashMap<>(flink.jobOptions());
            options.putAll(jobOptions);
            options.put("parallelism.default", "1");
            TableEnvironment sql =
                    TableEnvironment.create(
                            EnvironmentSettings.newInstance()
                                    .inBatchMode()
                                    .withConfiguration(Configuration.fromMap(options))
                                    .build());
            sql.executeSql(
                    "CREATE CATALOG lite WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '%s', 'default-database' = '%s')"
                            .formatted(arguments[0], arguments[1]));
            sql.useCatalog("lite");
            work.run(sql);
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }
}
