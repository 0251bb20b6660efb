package io.flusslite.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.RowReader;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TableOptions;
import io.flusslite.e2e.Testbed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LiveRowsIT extends ClientFixture {
    private static final List<byte[]> ALL = List.of(new byte[0]);

    @Test
    void aViewGivesTheRowsOfItsMomentInKeyOrder() {
        TableInfo table = keyedTable(1);
        List<Column> id = columns(table, "id");
        insert(table, -100_000, 100_000);

        try (RowReader reader = open(table, ALL, Optional.empty(), id)) {
            List<Long> ids =
                    new ArrayList<>(ids(reader.poll(Testbed.PATIENCE).orElseThrow().asRows(id)));
            try (TableWriter writer = bed.client().newWriter(table)) {
                writer.delete(99_999L);
                writer.upsert(100_000L, "new", "r");
            }
            ids.addAll(ids(rest(reader, id)));
            assertThat(ids).isEqualTo(range(-100_000, 100_000));
        }

        List<byte[]> some =
                List.of(
                        key(table, -1),
                        key(table, 7),
                        Arrays.copyOf(key(table, 256), 7),
                        key(table, 99_999));
        assertThat(ids(rest(open(table, some, Optional.of(key(table, -1)), id), id)))
                .isEqualTo(Stream.concat(Stream.of(7L), range(256, 512).stream()).toList());
        assertThat(rest(open(table, List.of(), Optional.empty(), id), id)).isEmpty();
        assertThat(rest(open(table, ALL, Optional.empty(), List.of()), List.of())).hasSize(200_000);
    }

    @Test
    void aReaderGoesOnWhenItsStoreIsReopenedAndFailsWhenItsTableIsDropped() {
        TableInfo table = keyedTable(1);
        List<Column> id = columns(table, "id");
        insert(table, 0, 200_000);

        try (RowReader first = open(table, ALL, Optional.empty(), id);
                RowReader second = open(table, ALL, Optional.empty(), id)) {
            List<Long> ids =
                    new ArrayList<>(ids(first.poll(Testbed.PATIENCE).orElseThrow().asRows(id)));
            admin().alterOptions(
                            table, Map.of(TableOptions.KV_COMPRESSION.key(), "ZSTD"), List.of());
            insert(table, 0, 1);
            ids.addAll(ids(rest(first, id)));
            assertThat(ids).isEqualTo(range(0, 200_000));

            admin().dropTable(table.path());
            assertFails(() -> rest(second, id), ErrorCode.TABLE_NOT_FOUND, "the rows of bucket 0");
        }
    }

    @Test
    void rowsAreCountedInTheOrderAsked() {
        TableInfo keyed = keyedTable(1);
        TableInfo log = logTable(1);
        List<BucketId> buckets = List.of(bucket(log, 0), bucket(keyed, 0), bucket(log, 0));
        assertThat(admin().rowCounts(buckets)).containsExactly(0L, 0L, 0L);
        assertThat(rest(open(keyed, ALL, Optional.empty(), List.of()), List.of())).isEmpty();

        for (TableInfo table : List.of(keyed, log)) {
            insert(table, 0, 10);
            insert(table, 5, 15);
        }
        try (TableWriter writer = bed.client().newWriter(keyed)) {
            writer.delete(3L);
            writer.delete(77L);
        }
        assertThat(admin().rowCounts(buckets)).containsExactly(20L, 14L, 20L);

        assertFails(
                () -> open(log, ALL, Optional.empty(), List.of()),
                ErrorCode.INVALID_ARGUMENT,
                "is a log table");
        admin().dropTable(log.path());
        assertFails(() -> admin().rowCounts(buckets), ErrorCode.TABLE_NOT_FOUND, "dropped");
    }

    private RowReader open(
            TableInfo table,
            List<byte[]> prefixes,
            Optional<byte[]> afterKey,
            List<Column> columns) {
        return bed.client().newRowReader(table, bucket(table, 0), prefixes, afterKey, columns);
    }

    private static List<TableRow> rest(RowReader reader, List<Column> columns) {
        List<TableRow> rows = new ArrayList<>();
        try (reader) {
            RowReader.Page page;
            do {
                page = reader.poll(Testbed.PATIENCE).orElseThrow();
                rows.addAll(page.asRows(columns));
            } while (!page.last());
        }
        return rows;
    }

    private static byte[] key(TableInfo table, long id) {
        return KeyEncoder.encodeExactly(columns(table, "id").get(0), id);
    }
}
