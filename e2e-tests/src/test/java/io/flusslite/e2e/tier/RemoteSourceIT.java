package io.flusslite.e2e.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.TcpProxy;
import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.flink.Recording;
import io.flusslite.testkit.flink.RunningJob;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that cross from the remote log to the local one, through the server and directly. */
@ParameterizedClass(name = "direct = {0}")
@ValueSource(booleans = {false, true})
class RemoteSourceIT {
    private static final int REMOTE_ROWS = 6_000;

    @RegisterExtension
    @Order(1)
    final TieredTable table = new TieredTable();

    @RegisterExtension
    @Order(2)
    final Testbed bed = new Testbed();

    @Parameter boolean direct;

    @Test
    void everyRowArrivesOnceAndOnlyADirectReadBypassesTheServer() throws Exception {
        table.write(REMOTE_ROWS);
        table.pushToRemote();
        try (TcpProxy proxy = new TcpProxy(table.bootstrapServers())) {
            Recording<Row> seen = bed.lite().flink().recording();
            RunningJob job = start(bed.env(2), seen, proxy.bootstrapServers(), "id, noise", "");
            awaitIds(job, seen, 0);
            table.write(10);
            awaitIds(job, seen, 0);

            assertThat(seen.rows())
                    .allMatch(row -> row.<byte[]>getFieldAs(1).length == TieredTable.NOISE_BYTES);
            long remoteBytes = (long) REMOTE_ROWS * TieredTable.NOISE_BYTES;
            if (direct) {
                assertThat(proxy.replyBytes()).isLessThan(remoteBytes / 4);
            } else {
                assertThat(proxy.replyBytes()).isGreaterThan(remoteBytes);
            }
            job.cancel();
        }
    }

    @Test
    void aProjectedReadStartsAtATimeInTheRemoteLog() throws Exception {
        table.write(1_000);
        long time = System.currentTimeMillis() + 1;
        Testbed.eventually().until(() -> System.currentTimeMillis() > time);
        table.write(2_000);
        table.pushToRemote();

        Recording<Row> seen = bed.lite().flink().recording();
        String hints =
                ", 'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp' = '" + time + "'";
        awaitIds(start(bed.env(1), seen, table.bootstrapServers(), "id", hints), seen, 1_000);
    }

    @Test
    void aSavepointInTheRemoteLogRestoresAtAnotherParallelism() throws Exception {
        table.write(3_000);
        table.pushToRemote();
        Recording<Row> seen = bed.lite().flink().recording();
        StreamExecutionEnvironment env = bed.env(1);
        bed.lite().holdAfter(777, env);
        RunningJob first = start(env, seen, table.bootstrapServers(), "id", "");
        first.awaitThat(() -> assertThat(seen.size()).isEqualTo(777));
        String savepoint = first.stopWithSavepoint();
        table.pushToRemote();

        awaitIds(
                start(bed.restoringEnv(savepoint, 2), seen, table.bootstrapServers(), "id", ""),
                seen,
                0);
    }

    private RunningJob start(
            StreamExecutionEnvironment env,
            Recording<Row> seen,
            String server,
            String columns,
            String hints)
            throws Exception {
        StreamTableEnvironment sql = StreamTableEnvironment.create(env);
        sql.executeSql(
                "CREATE CATALOG tiered WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '%s')"
                        .formatted(server));
        String query =
                "SELECT %s FROM tiered.%s /*+ OPTIONS('scan.remote.direct-read' = '%s'%s) */"
                        .formatted(columns, table.info().path(), direct, hints);
        seen.record(sql.toChangelogStream(sql.sqlQuery(query)));
        return bed.start(env);
    }

    private void awaitIds(RunningJob job, Recording<Row> seen, int first) {
        List<Integer> expected = table.idsFrom(first);
        job.awaitThat(() -> assertThat(seen.size()).isGreaterThanOrEqualTo(expected.size()));
        job.checkpoint(); // Whatever would be repeated has had time to arrive.
        assertThat(seen.rows().stream().map(row -> row.<Integer>getFieldAs(0)).sorted().toList())
                .isEqualTo(expected);
    }
}
