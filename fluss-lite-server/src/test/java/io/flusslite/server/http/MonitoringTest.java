package io.flusslite.server.http;

import static io.flusslite.server.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.Admin;
import io.flusslite.client.Lookuper;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.WordTable;
import io.flusslite.server.node.TestCluster;
import io.flusslite.server.node.TestNode;
import io.flusslite.server.peer.PeerApi;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Health and metrics, on one node of a cluster. */
class MonitoringTest {
    private static final String WORDS = "{database=\"fluss\",table=\"words\"}";

    @TempDir Path folder;
    private InetSocketAddress http;

    @Test
    void aTableIsCountedUnderItsNameUntilItIsDroppedAndTheManualHasEveryMetric()
            throws IOException {
        try (TestNode node = new TestNode(folder)) {
            http = node.httpAddress();
            Admin admin = node.client().admin();
            TableInfo table = node.create(WordTable.KEYED);
            node.write(0, 100, "oak");
            node.write(90, 110, "elm");
            node.words(node.snapshot().id());
            admin.tier(table);
            assertThat(node.scan(0, "word")).hasSize(130);
            try (Lookuper lookuper = node.client().newLookuper(table, table.schema().columns())) {
                List.of(1, 2, 999).forEach(id -> lookuper.lookup(id).join());
            }
            assertThatThrownBy(() -> admin.tables("none")).isInstanceOf(FlussLiteException.class);

            String scrape = scrape();
            assertThat(scrape.lines())
                    .contains(
                            "flusslite_written_rows_total" + WORDS + " 120.0",
                            "flusslite_read_rows_total" + WORDS + " " + (110.0 + 130 + 2),
                            "flusslite_lookups_total" + WORDS + " 3.0",
                            "flusslite_rows" + WORDS + " 110.0",
                            "flusslite_remote_bytes"
                                    + WORDS
                                    + " "
                                    + (double)
                                            admin.manifest(node.bucket())
                                                    .segments()
                                                    .get(0)
                                                    .sizeInBytes(),
                            "flusslite_requests_total{call=\"create_table\"} 1.0",
                            "flusslite_request_errors_total{call=\"list_tables\",code=\"DATABASE_NOT_FOUND\"} 1.0",
                            "flusslite_request_seconds_bucket{call=\"lookup\",le=\"+Inf\"} 3");
            for (String size :
                    List.of(
                            "written_bytes_total",
                            "read_bytes_total",
                            "local_bytes",
                            "snapshot_bytes")) {
                assertThat(node.metric("flusslite_" + size)).as(size).isPositive();
            }
            List<String> real =
                    Stream.concat(
                                    scrape.lines()
                                            .filter(line -> line.startsWith("# TYPE flusslite_"))
                                            .map(line -> line.split(" ")[2]),
                                    Stream.of(
                                            "flusslite_certificate_expiry_timestamp_seconds")) // Only with
                            // TLS.
                            .toList();
            assertThat(Stream.of(ServerMetric.values()).map(ServerMetric::exposedName))
                    .containsExactlyInAnyOrderElementsOf(real);
            assertThat(Manual.find("(flusslite_\\w+)")).as("what the alerts use").isSubsetOf(real);

            TableInfo renamed = admin.renameTable(table, "a \"new\\ name");
            assertThat(scrape())
                    .doesNotContain(WORDS)
                    .contains(
                            "flusslite_lookups_total{database=\"fluss\",table=\"a \\\"new\\\\ name\"} 3.0");
            admin.dropTable(renamed.path());
            eventually(() -> assertThat(scrape()).doesNotContain("table=\""));
        }
    }

    @Test
    void whatARemoteStoreDoesNotGiveIsLeftOutAndNotShownAsZero() {
        try (TestNode node = new TestNode(folder)) {
            String table = "GET /api/v1/tables/" + node.create(WordTable.PLAIN).id();
            node.write(0, 100, "oak");
            node.client().admin().tier(node.table());
            node.close();
            node.remote().goDown();
            node.start();
            http = node.httpAddress();

            eventually(
                    () ->
                            assertThat(Http.call(http, table + "/buckets").body())
                                    .contains("\"local\":")
                                    .doesNotContain("\"remote\":"));
            assertThat(Http.call(http, table).body()).contains("\"complete\":false");
            assertThat(scrape())
                    .contains("flusslite_local_bytes" + WORDS)
                    .doesNotContain("flusslite_remote_bytes");

            node.remote().recover();
            eventually(() -> assertThat(scrape()).contains("flusslite_remote_bytes" + WORDS));
        }
    }

    @Test
    void aNodeThatIsCutOffFromZooKeeperIsLiveButNotReady() {
        try (TestCluster cluster = new TestCluster(folder)) {
            http = cluster.start(0, "zookeeper.client.session-timeout=2s").httpAddress();
            eventually(
                    () -> assertThat(Http.call(http, "GET /health/ready").status()).isEqualTo(200));

            cluster.stopZooKeeper();

            eventually(
                    () ->
                            assertThat(Http.call(http, "GET /health/ready"))
                                    .extracting(Http.Response::status, Http.Response::body)
                                    .containsExactly(503, "cut off from ZooKeeper\n"));
            assertThat(Http.call(http, "GET /health/live").status()).isEqualTo(200);
            assertThat(scrape().lines()).contains("flusslite_ready 0.0");
            assertThat(Http.call(http, "GET /api/v1/tables").body())
                    .contains("UNAVAILABLE", "ZooKeeper");
        }
    }

    private String scrape() {
        return Http.call(http, "GET /metrics").body();
    }

    /** A call's name is a label's value, and two series with the same one fail the whole scrape. */
    @Test
    void noTwoCallsShareANameOrAnId() throws IllegalAccessException {
        List<java.lang.reflect.Field> calls =
                Stream.of(Api.class, PeerApi.class)
                        .flatMap(holder -> Stream.of(holder.getFields()))
                        .toList();
        Set<Integer> ids = new HashSet<>();
        for (java.lang.reflect.Field call : calls) {
            ids.add(((Api<?, ?>) call.get(null)).id());
        }
        assertThat(calls)
                .map(java.lang.reflect.Field::getName)
                .doesNotHaveDuplicates()
                .hasSameSizeAs(ids);
    }
}
