package io.flusslite.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Lookuper;
import io.flusslite.client.RowEncoder;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.Limits;
import io.flusslite.e2e.TcpProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LookupIT extends ClientFixture {
    @Test
    void aLookupSeesEveryAcknowledgedWrite() {
        TableInfo table = keyedTable(3);
        try (TableWriter writer = bed.client().newWriter(table);
                Lookuper lookuper = bed.client().newLookuper(table, columns(table, "name", "id"))) {
            assertThat(lookuper.lookup(0).join()).isEmpty();
            for (long round : range(0, 50)) {
                writer.upsert(0, "v" + round, null);
                writer.flush();
                assertThat(find(lookuper, 0)).contains(List.of("v" + round, 0L));
            }
            assertThat(find(lookuper, (Object) null)).isEmpty();
            assertFails(() -> lookuper.lookup("0"), ErrorCode.INVALID_ARGUMENT, "Column 'id'");
            writer.delete(0);
            writer.flush();
            assertThat(find(lookuper, 0)).isEmpty();
        }
    }

    @Test
    void lookupsGatherWhileOneIsUnansweredUpToTheQueuesSize() throws IOException {
        TableInfo table = keyedTable(1);
        insert(table, 0, 10_000);
        RowEncoder<Long> key = (id, into) -> ((LongVector) into.column(0)).append(id);
        try (TcpProxy proxy = new TcpProxy(bed.bootstrapServers());
                FlussLiteClient client =
                        connect(proxy.bootstrapServers(), "client.lookup.queue-size", "20000");
                Lookuper lookuper = client.newLookuper(table, columns(table, "name"))) {
            proxy.holdReplies();
            List<Long> ids = range(0, 20_000).stream().map(i -> i * 7 % 20_000).toList();
            List<CompletableFuture<Optional<TableRow>>> rows =
                    ids.stream().map(id -> lookuper.lookup(id, key)).toList();
            assertFails(() -> find(lookuper, 1), ErrorCode.BUSY, "client.lookup.queue-size");
            proxy.releaseReplies();

            assertThat(rows.stream().map(row -> row.join().map(TableRow::toString)).toList())
                    .isEqualTo(
                            ids.stream()
                                    .map(
                                            id ->
                                                    Optional.of("+I[n" + id + "]")
                                                            .filter(t -> id < 10_000))
                                    .toList());
            assertThat(proxy.requests(Api.LOOKUP))
                    .as("one key, a full request, the rest")
                    .isEqualTo(3);
        }
    }

    @Test
    void rowsThatOverfillOneAnswerAllArrive() {
        TableInfo table = keyedTable(1);
        String large = "x".repeat(3 << 20);
        try (TableWriter writer = bed.client().newWriter(table)) {
            writer.upsert(1, large, null);
        }
        try (Lookuper lookuper = bed.client().newLookuper(table, columns(table, "name"))) {
            List<CompletableFuture<Boolean>> matches = new ArrayList<>();
            for (int i = 0; i < 30; i++) {
                matches.add(
                        lookuper.lookup(1)
                                .thenApply(
                                        row -> row.orElseThrow().values().equals(List.of(large))));
            }

            assertThat(matches).allMatch(CompletableFuture::join);
        }
    }

    @Test
    void lookupsFollowAPartitionAsItComesAndGoes() {
        TableInfo table = partitionedTable();
        try (Lookuper lookuper = bed.client().newLookuper(table, columns(table, "name"))) {
            assertThat(find(lookuper, "r", 1)).isEmpty();
            assertThat(find(lookuper, "r".repeat(2_000), 1)).isEmpty();
            insert(table, 1, 2);
            assertThat(find(lookuper, "r", 1)).contains(List.of("n1"));
            admin().dropPartition(table, List.of("r"));
            insert(table, 2, 3);
            assertThat(find(lookuper, "r", 2)).contains(List.of("n2"));
            admin().dropPartition(table, List.of("r"));
            assertThat(find(lookuper, "r", 2)).isEmpty();
            assertThat(admin().partitions(table)).isEmpty();
            admin().dropTable(table.path());
            assertFails(() -> find(lookuper, "r", 2), ErrorCode.TABLE_NOT_FOUND, "parts");
        }
    }

    @Test
    void aLogTableHasNoLookups() {
        assertFails(
                () -> bed.client().newLookuper(logTable(1), List.of()),
                ErrorCode.INVALID_ARGUMENT,
                "is a log table");
    }

    private static Optional<List<Object>> find(Lookuper lookuper, Object... key) {
        return lookuper.lookup(key).join().map(TableRow::values);
    }

    @Test
    void prefixesAreBatchedAndEachGetsItsOwnRowsInKeyOrder() throws IOException {
        TableInfo table =
                create("t", List.of("region"), Map.of("bucket.key", "id"), "id", "name", "region");
        List<Long> ids = List.of(Long.MIN_VALUE, -1L, 0L, 255L, 256L, Long.MAX_VALUE);
        try (TableWriter writer = bed.client().newWriter(table)) {
            for (long id : ids) {
                List.of("c", "a", "b").forEach(name -> writer.upsert(id, name, "r"));
                writer.upsert(id, "elsewhere", "s");
                writer.delete(id, "b", "r");
            }
        }
        try (TcpProxy proxy = new TcpProxy(bed.bootstrapServers());
                FlussLiteClient client = connect(proxy.bootstrapServers());
                Lookuper lookuper =
                        client.newLookuper(
                                table, List.of("region", "id"), columns(table, "name", "id"))) {
            proxy.holdReplies();
            CompletableFuture<List<TableRow>> miss = lookuper.lookupAll("r", 1);
            List<CompletableFuture<List<TableRow>>> hits =
                    ids.stream().map(id -> lookuper.lookupAll("r", id)).toList();
            proxy.releaseReplies();

            assertThat(miss.join()).isEmpty();
            assertThat(hits.stream().map(rows -> texts(rows.join())).toList())
                    .isEqualTo(
                            ids.stream()
                                    .map(id -> List.of("+I[a, " + id + "]", "+I[c, " + id + "]"))
                                    .toList());
            assertThat(proxy.requests(Api.PREFIX_LOOKUP)).isEqualTo(2);
            assertThat(lookuper.lookupAll("t", 0).join()).isEmpty();
            assertThat(lookuper.lookupAll("r", (Object) null).join()).isEmpty();
            assertFails(() -> lookuper.lookup("r", 0), ErrorCode.INVALID_ARGUMENT, "Use lookupAll");
        }
        for (List<String> noPrefix :
                List.of(List.of("id"), List.of("name", "region"), List.of("id", "id", "region"))) {
            assertFails(
                    () -> bed.client().newLookuper(table, noPrefix, List.of()),
                    ErrorCode.INVALID_ARGUMENT,
                    "[id, region] or of [id, name, region]");
        }
    }

    @Test
    void aPrefixGoesOnOverPagesUpToItsLimitAndFailsNoOther() {
        TableInfo table = create("t", List.of(), Map.of("bucket.key", "region"), "region", "id");
        int limit = Limits.MAX_BATCH_ROWS + 10;
        try (TableWriter writer = bed.client().newWriter(table)) {
            range(0, limit).forEach(id -> writer.upsert(id, null, "full"));
            range(0, limit + 1).forEach(id -> writer.upsert(id, null, "over"));
            range(0, 7).forEach(id -> writer.upsert(id, "x".repeat(3 << 20), "wide"));
        }
        try (FlussLiteClient client =
                        connect(
                                bed.bootstrapServers(),
                                "client.lookup.max-prefix-rows",
                                "" + limit);
                Lookuper lookuper =
                        client.newLookuper(
                                table, List.of("region"), columns(table, "id", "name"))) {
            List<CompletableFuture<List<TableRow>>> answers =
                    Stream.of("none", "wide", "over", "full", "wide")
                            .map(lookuper::lookupAll)
                            .toList();

            assertThat(ids(answers.get(1).join())).isEqualTo(range(0, 7));
            assertFails(
                    answers.get(2)::join,
                    ErrorCode.LIMIT_EXCEEDED,
                    "more than " + limit + " rows",
                    "client.lookup.max-prefix-rows");
            assertThat(ids(answers.get(3).join())).isEqualTo(range(0, limit));
            assertThat(ids(answers.get(4).join())).isEqualTo(range(0, 7));
        }
    }
}
