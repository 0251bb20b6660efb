package io.flusslite.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.flink.Hold;
import io.flusslite.testkit.flink.RunningJob;
import io.flusslite.testkit.junit.FlussLite;
import io.flusslite.testkit.junit.Lease;
import io.flusslite.testkit.junit.Sql;
import io.flusslite.testkit.junit.TestTable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The main job, over TLS with authentication on three nodes. */
class SecuredClusterIT {
    @RegisterExtension
    final FlussLite lite =
            Testbed.sharedOptions()
                    .cluster(3)
                    .secured()
                    .option("zookeeper.client.session-timeout", "4s")
                    .build();

    @Test
    void aJobWithFewRightsCopiesExactlyOnceThroughAKilledNodeAndASavepoint() throws Exception {
        Shop.create(lite);
        TestTable orders = lite.table(Shop.ORDERS).upsertAll(Shop.orders(0, 300));
        TestTable copy = lite.table(Shop.COPY);
        orders.snapshot();
        Sql asCopier = lite.sql(Shop.addCopier(lite, "copier"));

        StreamExecutionEnvironment env = lite.env(2, Shop.restarting());
        Hold hold = lite.holdAfter(100, env);
        RunningJob job = asCopier.job(asCopier.on(env).executeSql(Shop.copying("exactly-once")));
        hold.awaitHolding(job);
        job.awaitThat(() -> assertThat(copy.rows()).hasSize(100));
        // Each node leads one of each table's three buckets. This one keeps the leases too.
        lite.nodes().get(lite.client().cluster().status().coordinator()).kill();
        hold.resume();
        orders.upsertAll(Shop.orders(300, 600));
        copy.awaitChangelog(Shop.orders(0, 600));
        String savepoint = job.stopWithSavepoint();

        orders.upsertAll(Shop.orders(600, 900));
        Configuration restoring =
                Shop.restarting().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
        StreamTableEnvironment sql = asCopier.on(lite.env(3, restoring));
        assertThat(Shop.rows(sql, "CALL sys.check_savepoint('%s')".formatted(savepoint)))
                .hasSize(3)
                .allMatch(row -> row.contains("AS_IT_IS"));
        job = asCopier.job(sql.executeSql(Shop.copying("exactly-once")));
        copy.awaitChangelog(Shop.orders(0, 900));
        orders.awaitLeases(Lease.open());
        job.drain();
        copy.assertChangelog(Shop.orders(0, 900));
    }
}
