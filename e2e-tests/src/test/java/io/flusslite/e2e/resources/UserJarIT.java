package io.flusslite.e2e.resources;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.e2e.Jars;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that bring the connector along leave nothing behind on a session cluster. */
class UserJarIT {
    private static final int ROUNDS = 4;
    private static final Path CLASS_LOG = Path.of("classes.log");

    @RegisterExtension final Testbed bed = new Testbed();

    @Test
    void threadsAndClassLoadersGoWithTheirJobs(@TempDir Path folder) throws Exception {
        // Caches that hold classes softly are no leak.
        ChildFlink.run(
                Jobs.class,
                bed,
                folder,
                "-Xmx512m",
                "-XX:SoftRefLRUPolicyMSPerMB=0",
                "-Xlog:class+load,class+unload:file=" + CLASS_LOG + ":tags:filecount=0");
    }

    static final class Jobs {
        public static void main(String[] arguments) {
            String jar = Jars.of(FlussLiteSink.class).toUri().toString();
            ChildFlink.serve(arguments, Map.of("pipeline.jars", jar), Jobs::run);
        }

        private static void run(TableEnvironment sql) throws Exception {
            sql.executeSql("CREATE TABLE t (id INT, word STRING, PRIMARY KEY (id) NOT ENFORCED)");
            Set<Thread> ofTheCatalog = connectorThreads();
            for (int round = 1; round <= ROUNDS; round++) {
                sql.executeSql("INSERT INTO t VALUES (" + round + ", 'x')").await();
                assertThat(Testbed.rows(sql.executeSql("SELECT * FROM t"))).hasSize(round);
            }

            assertThat(clientClasses("load"))
                    .as("each job has its own classes")
                    .isGreaterThan(2 * ROUNDS);
            Testbed.eventually()
                    .pollInterval(Duration.ofMillis(500))
                    .untilAsserted(
                            () -> {
                                assertThat(connectorThreads())
                                        .hasSizeLessThanOrEqualTo(ofTheCatalog.size());
                                System.gc();
                                // The JDK's method handles keep the last few classes that used
                                // them.
                                assertThat(clientClasses("load") - clientClasses("unload") - 1)
                                        .as("copies of the client, other than the catalog's")
                                        .isLessThan(ROUNDS);
                            });
        }

        private static Set<Thread> connectorThreads() {
            return Thread.getAllStackTraces().keySet().stream()
                    .filter(
                            thread ->
                                    thread.getName().matches("fluss-lite.*|Source Data Fetcher.*"))
                    .collect(Collectors.toSet());
        }

        private static long clientClasses(String event) throws IOException {
            try (Stream<String> lines = Files.lines(CLASS_LOG)) {
                return lines.filter(
                                line ->
                                        line.startsWith("[class," + event)
                                                && line.contains(
                                                        " "
                                                                + FlussLiteClient.class.getName()
                                                                + " "))
                        .count();
            }
        }
    }
}
