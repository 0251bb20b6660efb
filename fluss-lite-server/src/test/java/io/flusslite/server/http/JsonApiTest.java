package io.flusslite.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.flusslite.common.admin.BucketStatus;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.TableInfo;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every call goes to the node that is not the coordinator. */
class JsonApiTest {
    @TempDir static Path folder;
    private static Scene scene;
    private static TableInfo hostile;

    @BeforeAll
    static void start() {
        scene = new Scene(folder);
        scene.play();
        hostile = scene.addHostile();
    }

    @AfterAll
    static void stop() {
        scene.close();
    }

    @Test
    void theClusterHasItsNodes() {
        JsonNode cluster = get("cluster");

        assertThat(List.of(cluster.get("self").intValue(), cluster.get("coordinator").intValue()))
                .containsExactly(1, 0);
        assertThat(cluster.findValuesAsText("address"))
                .containsExactly(scene.cluster.address(0), scene.cluster.address(1));
    }

    @Test
    void aTableAddsUpWhatEachNodeHas() {
        long remoteBytes =
                scene.orders.buckets(0).stream()
                        .flatMap(id -> scene.client.admin().manifest(id).segments().stream())
                        .mapToLong(RemoteSegment::sizeInBytes)
                        .sum();
        JsonNode table = get("tables/" + scene.orders.id());
        JsonNode summary = table.get("summary");

        assertThat(summary.get("complete").booleanValue()).isTrue();
        assertThat(summary.get("rows").textValue()).isEqualTo("" + Scene.ORDERS);
        assertThat(summary.get("remote_bytes").asLong()).isEqualTo(remoteBytes);
        assertThat(List.of("local_bytes", "snapshot_bytes"))
                .allMatch(size -> summary.get(size).asLong() > 0);
        assertThat(table.get("columns").findValuesAsText("type"))
                .containsExactly("INT NOT NULL", "STRING", "BIGINT");
    }

    @Test
    void aBucketHasItsSegmentsSnapshotsAndLeases() {
        JsonNode buckets = get("tables/" + scene.orders.id() + "/buckets").get("items");
        List<RemoteSegment> all = new ArrayList<>();
        for (BucketStatus status : scene.client.cluster().buckets(scene.orders)) {
            JsonNode bucket = buckets.get(status.bucket().bucket());
            JsonNode contents = bucket.get("contents");
            List<RemoteSegment> segments =
                    scene.client.admin().manifest(status.bucket()).segments();
            long end = scene.client.admin().logBounds(List.of(status.bucket())).get(0).endOffset();
            all.addAll(segments);

            assertThat(bucket.get("leader").intValue()).isEqualTo(status.leader());
            assertThat(contents.get("remote"))
                    .map(
                            span ->
                                    span.get("end_offset").asLong()
                                            + "/"
                                            + span.get("logical_end_offset").asLong())
                    .isEqualTo(
                            segments.stream()
                                    .map(
                                            segment ->
                                                    segment.endOffset()
                                                            + "/"
                                                            + segment.logicalEndOffset())
                                    .toList());
            assertThat(contents.get("local").findValuesAsText("end_offset")).endsWith("" + end);
            assertThat(contents.get("snapshots").findValuesAsText("id"))
                    .containsExactly("0", "1", "2");
            assertThat(bucket.get("leases").findValuesAsText("name"))
                    .containsExactly("daily-report", "fraud-check");
            assertThat(bucket.at("/leases/items/1/lag").asLong()).isEqualTo(end - 10_600);
        }
        assertThat(all).anyMatch(RemoteSegment::isEndClipped);
    }

    @Test
    void listsAreSearchedAndPagedAndLongsAreStrings() {
        String buckets = "tables/" + hostile.id() + "/buckets";
        JsonNode page = get(buckets + "?offset=8&limit=5&search=ONERROR");

        assertThat(page.get("total").intValue()).isEqualTo(10);
        assertThat(page.findValuesAsText("bucket")).containsExactly("8", "9");
        assertThat(get(buckets + "?search=other").get("items")).isEmpty();
        assertThat(get(buckets).at("/items/0/leases/items/0/log_offset").textValue())
                .isEqualTo("" + Scene.BEYOND_DOUBLES);
        assertThat(get("tables").findValuesAsText("name")).containsExactly(Scene.HOSTILE, "orders");
        assertThat(get("tables?search=" + Http.encode(Scene.HOSTILE)).findValuesAsText("name"))
                .containsExactly(Scene.HOSTILE);
        assertThat(get("leases?search=shop.orders").get("total").intValue()).isEqualTo(2);
    }

    @Test
    void leasesAreSortedByWhatTheyHoldAndDroppedOneRunAtATime() {
        scene.lease(
                "idle",
                "The newest, with no bytes of its own and the most lag",
                scene.orders,
                bucket -> Want.log(bucket, 0));
        JsonNode leases = get("leases").get("items");
        assertThat(leases)
                .map(lease -> lease.get("name").asText())
                .containsExactly("daily-report", "idle", "fraud-check", Scene.HOSTILE);
        assertThat(leases.at("/0/exclusive_bytes").asLong()).isPositive();
        assertThat(leases.at("/0/lag").asLong()).isEqualTo(Scene.ORDERS - 5_000);

        assertThat(call("DELETE", "leases?name=idle&run=another").json().get("count").intValue())
                .isZero();
        assertThat(
                        Http.call(
                                        scene.other.httpAddress(),
                                        "DELETE /api/v1/leases?name=idle&run=7f3a9c")
                                .status())
                .isEqualTo(403);
        assertThat(scene.leaseNames()).contains("idle");
        assertThat(call("DELETE", "leases?name=idle&run=7f3a9c").json().get("count").intValue())
                .isOne();
        assertThat(scene.leaseNames()).doesNotContain("idle");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            GET    | tables?limit=1001          | 400 | from 1 to 1000
            GET    | tables/1/buckets?limit=101 | 400 | from 1 to 100
            GET    | leases?offset=-1           | 400 | must be a whole number
            GET    | tables/orders              | 400 | must be a whole number
            GET    | tables/0/buckets           | 404 | No table has the id 0
            DELETE | leases?name=daily-report   | 400 | to the query
            DELETE | leases?name=&run=a         | 400 | cannot name a lease
            """)
    void aMistakeIsNamed(String method, String path, int status, String words) {
        Http.Response response = call(method, path);

        assertThat(response.json().get("message").asText()).contains(words);
        assertThat(response.status()).isEqualTo(status);
    }

    private static JsonNode get(String path) {
        Http.Response response = call("GET", path);
        assertThat(response.status()).as(response.body()).isEqualTo(200);
        return response.json();
    }

    private static Http.Response call(String method, String path) {
        return Http.call(
                scene.other.httpAddress(), method + " /api/v1/" + path, "X-Requested-By: test");
    }
}
