package io.flusslite.e2e.standalone;

import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.e2e.standalone.Standalone.Placement;
import io.flusslite.e2e.standalone.jobs.Statements;
import io.flusslite.testkit.LocalCluster;
import io.flusslite.testkit.ReservedPorts;
import io.flusslite.testkit.junit.TestTable;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the script of docs/from-fluss.md against a real Apache Fluss, with both connectors in lib.
 */
@Tag("slow")
@Timeout(600)
class FromFlussIT {
    private static final String FLUSS_NEEDS = "--add-opens=java.base/java.nio=ALL-UNNAMED";

    @RegisterExtension final Testbed bed = new Testbed();
    @TempDir Path folder;

    @Test
    void aTableIsCopiedAndThenFollowed() throws Exception {
        try (LocalCluster onlyZooKeeper = LocalCluster.builder().nodes(0).start();
                ReservedPorts ports = ReservedPorts.reserve();
                Jvms fluss = new Jvms(folder);
                Standalone flink = new Standalone("2.2.1", Placement.LIB, folder)) {
            String zooKeeper = onlyZooKeeper.zooKeeper().address();
            start(fluss, "coordinator.CoordinatorServer", zooKeeper, ports.first());
            start(fluss, "tablet.TabletServer", zooKeeper, ports.second());
            flink.with(Installs.fluss().resolve("fluss-flink-2.2.jar"), FLUSS_NEEDS).start();
            String[] script = script("127.0.0.1:" + ports.first());
            flink.run(
                    Statements.class,
                    script[0],
                    "CREATE TABLE old_fluss.fluss.orders (id INT, item STRING, price DECIMAL(8, 2), PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket.num' = '2')",
                    "INSERT INTO old_fluss.fluss.orders VALUES (1, 'nails', 1.50), (2, 'screws', 2.25), (3, CAST(NULL AS STRING), 0)");

            flink.run(Statements.class, script);

            TestTable copy = bed.lite().table("orders");
            copy.awaitRows(
                    order(1, "nails", "1.50"), order(2, "screws", "2.25"), order(3, null, "0.00"));
            assertThat(copy.info().bucketCount()).isEqualTo(2);

            flink.run(
                    Statements.class,
                    script[0],
                    "INSERT INTO old_fluss.fluss.orders VALUES (1, 'nails', 1.75), (4, 'bolts', 4)");

            copy.awaitRows(
                    order(1, "nails", "1.75"),
                    order(2, "screws", "2.25"),
                    order(3, null, "0.00"),
                    order(4, "bolts", "4.00"));
        }
    }

    private String[] script(String flussAddress) throws Exception {
        return Files.readString(Path.of("..", "docs", "from-fluss.md"))
                .split("```sql\n")[1]
                .split("```")[0]
                .replace("fluss-host:9123", flussAddress)
                .replace("lite-host:9123", bed.bootstrapServers())
                .split(";\\s*");
    }

    private void start(Jvms fluss, String main, String zooKeeper, int port) throws Exception {
        Path own = Files.createDirectory(folder.resolve(main));
        Files.write(
                own.resolve("server.yaml"),
                List.of(
                        "zookeeper.address: " + zooKeeper,
                        "bind.listeners: FLUSS://127.0.0.1:" + port,
                        "tablet-server.id: 0",
                        "data.dir: " + own.resolve("data"),
                        "remote.data.dir: " + folder.resolve("remote")));
        Path jars = Installs.fluss();
        Jvms.Child server =
                fluss.java(
                        List.of(FLUSS_NEEDS),
                        jars.resolve("fluss-server.jar") + ":" + jars.resolve("slf4j-simple.jar"),
                        "org.apache.fluss.server." + main,
                        "--configDir",
                        own.toString());
        eventually()
                .untilAsserted(
                        () -> assertThat(server.output()).containsIgnoringCase("registered"));
    }

    private static Row order(int id, String item, String price) {
        return Row.of(id, item, new BigDecimal(price));
    }
}
