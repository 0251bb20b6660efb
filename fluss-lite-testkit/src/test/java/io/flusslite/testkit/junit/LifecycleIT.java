package io.flusslite.testkit.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.LeaseMessages;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** What holds between tests. The static classes here run only when a test launches them. */
class LifecycleIT {
    private static final Map<String, String> PARALLEL =
            Map.of(
                    "junit.jupiter.execution.parallel.enabled",
                    "true",
                    "junit.jupiter.execution.parallel.mode.default",
                    "concurrent",
                    "junit.jupiter.execution.parallel.config.strategy",
                    "fixed",
                    "junit.jupiter.execution.parallel.config.fixed.parallelism",
                    "4");
    private static final Set<ProcessHandle> SEEN = ConcurrentHashMap.newKeySet();

    @TempDir static Path logs;

    @Test
    void eachTestStartsCleanAndAFailedOneShowsTheServersLog() throws IOException {
        SEEN.clear();
        TestExecutionSummary summary = Suites.run(Map.of(), Untidy.class, Failing.class);

        assertThat(summary.getFailures())
                .extracting(failure -> failure.getException().getMessage())
                .containsExactly("as planned");
        assertThat(summary.getTestsSucceededCount()).isEqualTo(3);
        try (Stream<Path> files = Files.list(logs)) {
            Path saved = files.findAny().orElseThrow();
            assertThat(saved).content().contains("Lease brief/run has expired");
            assertThat(summary.getFailures().get(0).getException())
                    .hasStackTraceContaining(saved.toString())
                    .hasStackTraceContaining("Lease brief/run has expired");
        }
        assertThat(SEEN)
                .as("one server for both classes, restarted once")
                .hasSize(2)
                .noneMatch(ProcessHandle::isAlive);
    }

    @Test
    void inParallelNoTwoTestsHaveOneServerAtOnce() {
        SEEN.clear();
        Suites.assertPassed(Suites.run(PARALLEL, EachItsOwn.class), 2);
        assertThat(SEEN).hasSize(2).noneMatch(ProcessHandle::isAlive);

        SEEN.clear();
        Suites.assertPassed(Suites.run(PARALLEL, TakingTurns.class), 8);
        assertThat(SEEN).hasSize(1);
    }

    @Test
    void aClusterReplicatesAndGetsItsNodesBack() {
        SEEN.clear();
        Suites.assertPassed(Suites.run(Map.of(), OnACluster.class), 2);
        assertThat(SEEN).noneMatch(ProcessHandle::isAlive);
    }

    @Test
    void theExtensionLoadsWithoutTheTableApi() throws Exception {
        List<URL> jars = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!entry.contains("flink-table-")) {
                jars.add(Path.of(entry).toUri().toURL());
            }
        }
        try (URLClassLoader loader =
                new URLClassLoader(
                        jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Class<?> extension = loader.loadClass(FlussLite.class.getName());
            assertThat(extension.getDeclaredMethods()).isNotEmpty();
            assertThat(loader.loadClass(TestTable.class.getName()).getDeclaredMethods())
                    .isNotEmpty();

            Object lite = extension.getMethod("create").invoke(null);
            assertThatThrownBy(() -> extension.getMethod("sql").invoke(lite))
                    .cause()
                    .hasMessageContaining("flink-table-api-java-bridge");
        }
    }

    private static void assertCleanAndFill(FlussLite lite) {
        lite.nodes().forEach(node -> SEEN.add(node.handle()));
        assertThat(lite.client().admin().databases())
                .extracting(Database::name)
                .containsExactly("fluss");
        assertThat(lite.client().admin().tables("fluss")).isEmpty();
        assertThat(lite.leases()).isEmpty();
        lite.createTable("shop.log", TestTableIT.LOG);
        TestTable stock = lite.createTable("stock", TestTableIT.STOCK).upsert(1, "nail");
        TestTableIT.lease(lite, stock.info().buckets(0).get(0));
    }

    static class Untidy {
        @RegisterExtension final FlussLite lite = FlussLite.create();

        @BeforeEach
        void fill() {
            assertCleanAndFill(lite);
            assertThat(lite.flink().runningJobs()).isEmpty();
        }

        @Test
        void leavesAPausedServerAndAClosedClient() {
            lite.client().close();
            lite.nodes().get(0).pause();
        }

        @Nested
        class Inside {
            @RepeatedTest(2)
            void leavesAJobAndAKilledServer(RepetitionInfo run) throws Exception {
                StreamExecutionEnvironment env = lite.env(1);
                JobsIT.read(env, lite.bootstrapServers()).sinkTo(new DiscardingSink<>());
                lite.start(env).awaitRunning();
                if (run.getCurrentRepetition() == 1) {
                    lite.killServer();
                }
            }
        }
    }

    static class Failing {
        @RegisterExtension final FlussLite lite = FlussLite.builder().logFolder(logs).build();

        @Test
        void fails() {
            assertCleanAndFill(lite);
            lite.client()
                    .leases()
                    .acquire(
                            new LeaseMessages.Acquire(
                                    new LeaseId("brief", "run"),
                                    "a test",
                                    OptionalLong.of(100),
                                    List.of(
                                            LeaseMessages.Want.latest(
                                                    lite.table("stock").info().buckets(0).get(0)))))
                    .join();
            lite.table("stock").awaitLeases(Lease.open().named("mine"));
            throw new AssertionError("as planned");
        }
    }

    static class EachItsOwn {
        private static final CyclicBarrier BOTH_RUN = new CyclicBarrier(2);

        @RegisterExtension final FlussLite lite = FlussLite.create();

        @RepeatedTest(2)
        void runs() throws Exception {
            assertCleanAndFill(lite);
            BOTH_RUN.await(90, TimeUnit.SECONDS);
        }
    }

    static class TakingTurns {
        @RegisterExtension static final FlussLite LITE = FlussLite.create();

        @RepeatedTest(8)
        void runs() {
            assertCleanAndFill(LITE);
        }
    }

    static class OnACluster {
        @RegisterExtension
        static final FlussLite LITE =
                FlussLite.builder().cluster(2).option("default.bucket.number", "3").build();

        @RepeatedTest(2)
        void runs(RepetitionInfo run) {
            assertCleanAndFill(LITE);
            TestTable log = LITE.table("shop.log").append(1, null).tier();
            assertThat(LITE.client().cluster().buckets(log.info()))
                    .hasSize(3)
                    .allMatch(bucket -> bucket.replicas().size() == 2);
            log.assertRows(Row.of(1, null));
            if (run.getCurrentRepetition() == 1) {
                LITE.nodes().get(0).kill();
            }
        }
    }
}
