package io.flusslite.e2e.resources;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.TableWriter;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.DataType;
import io.flusslite.e2e.Testbed;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A scan's memory depends neither on the table's size nor on how well its rows compress. */
class LargeScanIT {
    private static final int HEAP_MEGABYTES = 80;
    private static final int ROW_BYTES = 8 << 10;
    private static final long ROWS = 10L * (HEAP_MEGABYTES << 20) / ROW_BYTES;
    private static final List<String> TABLES = List.of("plain", "keyed");

    @RegisterExtension final Testbed bed = new Testbed();

    @Test
    void aTableTenTimesTheHeapIsScanned(@TempDir Path folder) throws Exception {
        for (String name : TABLES) {
            Schema.Builder schema =
                    Schema.builder().column("id", DataType.BIGINT).column("body", DataType.STRING);
            TableInfo table =
                    bed.client()
                            .admin()
                            .createTable(
                                    bed.path(name),
                                    TableDefinition.of(
                                            (name.equals("keyed")
                                                            ? schema.primaryKey("id")
                                                            : schema)
                                                    .build(),
                                            Map.of("bucket.num", "4")));
            try (TableWriter writer = bed.client().newWriter(table)) {
                for (long id = 0; id < ROWS; id++) {
                    writer.append(id, Long.toString(10_000_000 + id).repeat(ROW_BYTES / 8));
                }
            }
        }

        ChildFlink.run(Scans.class, bed, folder, "-Xmx" + HEAP_MEGABYTES + "m");
    }

    /** The JVM's limit on direct memory is that of its heap. */
    static final class Scans {
        public static void main(String[] arguments) {
            ChildFlink.serve(
                    arguments,
                    Map.of(),
                    sql -> {
                        for (String table : TABLES) {
                            String query =
                                    "SELECT SUM(id), COUNT(*) FILTER (WHERE body LIKE '10%') FROM "
                                            + table;
                            assertThat(Testbed.rows(sql.executeSql(query)))
                                    .containsExactly(Row.of(ROWS * (ROWS - 1) / 2, ROWS));
                        }
                    });
        }
    }
}
