package io.flusslite.e2e.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.Admin;
import io.flusslite.client.LogScanner;
import io.flusslite.client.ScanResult;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.client.UriOpener;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.e2e.Testbed;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A filter skips batches on each path by which a log is read. */
class SkippingIT {
    @RegisterExtension final TieredTable table = new TieredTable();

    @Test
    void batchesOfALogAreSkippedLocallyThroughTheServerAndInDirectReads() {
        table.write(1_000);
        assertSkips(table.info(), Optional.empty());

        table.pushToRemote();
        assertSkips(table.info(), Optional.empty());
        AtomicInteger opened = new AtomicInteger();
        assertSkips(
                table.info(),
                Optional.of(
                        (object, position) -> {
                            opened.incrementAndGet();
                            InputStream in = Files.newInputStream(Path.of(object));
                            in.skipNBytes(position);
                            return in;
                        }));
        assertThat(opened).hasPositiveValue();
    }

    @Test
    void batchesOfAChangelogAreSkipped() {
        Schema schema =
                Schema.builder()
                        .column("id", DataType.INT)
                        .column("noise", DataType.BYTES)
                        .primaryKey("id")
                        .build();
        Admin admin = table.client().admin();
        TableInfo keyed =
                admin.createTable(
                        new TablePath("fluss", "skipping"),
                        TableDefinition.of(schema, Map.of("bucket.num", "2")));
        Random random = new Random(1);
        try (TableWriter writer = table.client().newWriter(keyed)) {
            for (int id = 0; id < 1_000; id++) {
                byte[] noise = new byte[TieredTable.NOISE_BYTES];
                random.nextBytes(noise);
                writer.upsert(id, noise);
                if (id % 200 == 199) {
                    writer.flush();
                }
            }
            assertSkips(keyed, Optional.empty());
        } finally {
            admin.dropTable(keyed.path());
        }
    }

    /** No batch spans a multiple of 200, and each is large enough to have bounds for the id. */
    private void assertSkips(TableInfo info, Optional<UriOpener> remote) {
        Filter filter =
                Condition.atLeast("id", 400).and(Condition.less("id", 600)).bind(info.schema());
        for (List<Column> columns :
                List.of(info.schema().columns(), info.schema().select(List.of("noise")))) {
            List<TableRow> rows = new ArrayList<>();
            long skipped = 0;
            long total = 0;
            for (LogBounds log :
                    table.client().admin().logBounds(info.buckets(Partition.WHOLE_TABLE.id()))) {
                try (LogScanner scanner =
                        table.client().newLogScanner(info, columns, filter, remote)) {
                    scanner.seek(log.bucket(), 3);
                    for (long next = 3; next < log.endOffset(); ) {
                        List<ScanResult> results = scanner.poll(Testbed.PATIENCE);
                        assertThat(results)
                                .isNotEmpty()
                                .hasOnlyElementsOfType(ScanResult.Rows.class);
                        for (ScanResult result : results) {
                            ScanResult.Rows batch = (ScanResult.Rows) result;
                            assertThat(next).isBetween(batch.baseOffset(), batch.nextOffset() - 1);
                            assertThat(batch.commitTimeMillis())
                                    .isGreaterThanOrEqualTo(info.createdAtMillis());
                            if (batch.firstRow() == batch.rows().size()) {
                                assertThat(batch.encodedBytes()).isEqualTo(Batch.FIXED_BYTES);
                                skipped += batch.nextOffset() - next;
                            }
                            rows.addAll(batch.asRows(columns));
                            next = batch.nextOffset();
                        }
                    }
                }
                total += log.endOffset() - 3;
            }
            // A row that went ahead alone is too small for bounds.
            assertThat(rows.size()).isBetween(200, 300);
            assertThat(skipped).isEqualTo(total - rows.size());
            if (columns.size() == 2) {
                assertThat(rows)
                        .map(row -> row.values().get(0))
                        .containsAll(IntStream.range(400, 600).boxed().toList());
            }
        }
    }
}
