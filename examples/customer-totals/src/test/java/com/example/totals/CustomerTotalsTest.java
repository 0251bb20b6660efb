package com.example.totals;

import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import io.flusslite.testkit.drill.DrillJob;
import io.flusslite.testkit.junit.FlussLite;
import io.flusslite.testkit.junit.TestTable;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CustomerTotalsTest {
    record Order(long id, String customer, long cents) {}

    @RegisterExtension final FlussLite lite = FlussLite.create();

    private final TestTable orders = lite.table("orders");
    private final TestTable totals = lite.table("totals");

    @BeforeEach
    void createTables() {
        Schema.Builder order =
                Schema.builder()
                        .column("id", DataType.BIGINT)
                        .column("customer", DataType.STRING.notNull())
                        .column("cents", DataType.BIGINT.notNull())
                        .primaryKey("id");
        Schema.Builder total =
                Schema.builder()
                        .column("customer", DataType.STRING)
                        .column("orders", DataType.BIGINT)
                        .column("cents", DataType.BIGINT)
                        .primaryKey("customer");
        lite.createTable("orders", TableDefinition.of(order.build(), Map.of("bucket.num", "3")));
        lite.createTable("totals", TableDefinition.of(total.build(), Map.of()));
    }

    @Test
    void totalsFollowTheOrders() throws Exception {
        orders.upsert(new Order(1, "Ada", 500), new Order(2, "Ada", 250), new Order(3, "Bo", 90));
        StreamExecutionEnvironment env = lite.env(2);
        CustomerTotals.build(env, lite.bootstrapServers());
        lite.start(env);
        totals.awaitRows(new Total("Ada", 2, 750), new Total("Bo", 1, 90));

        orders.upsert(new Order(2, "Ada", 300)).delete(3);
        totals.awaitRows(new Total("Ada", 2, 800));
    }

    @Test
    void theJobRestoresAndUpgrades() {
        // An id comes up several times, so orders change their price and even their customer.
        Random random = new Random(1);
        orders.upsertAll(Stream.generate(() -> randomOrder(random)).limit(600).toList());
        orders.deleteAll(Stream.generate(() -> randomOrder(random)).limit(50).toList());

        lite.drill(DrillJob.of(this::firstRelease))
                .upgradeTo(DrillJob.of(env -> CustomerTotals.build(env, lite.bootstrapServers())))
                .run()
                .assertPassed();
    }

    /** The job as it runs in production, whose savepoints the new release must take over. */
    private void firstRelease(StreamExecutionEnvironment env) {
        String servers = lite.bootstrapServers();
        CustomerTotals.writeTotals(CustomerTotals.orders(env, servers), servers);
    }

    private static Order randomOrder(Random random) {
        return new Order(
                random.nextInt(300), "customer " + random.nextInt(20), random.nextInt(100_000));
    }
}
