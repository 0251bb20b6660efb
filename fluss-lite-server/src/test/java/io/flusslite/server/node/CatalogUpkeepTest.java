package io.flusslite.server.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.Admin;
import io.flusslite.client.TableWriter;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewDefinition;
import io.flusslite.common.table.ViewInfo;
import io.flusslite.common.type.DataType;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the coordinator does for views and automatic partitions. */
class CatalogUpkeepTest {
    private static final TablePath YEARS = new TablePath("fluss", "years");
    private static final String RETENTION = "table.auto-partition.num-retention";

    @TempDir Path folder;

    @Test
    void aTakeoverFindsTheViewsAndMakesThePartitionsThatAreDue() {
        try (TestNode node = new TestNode(folder)) {
            Admin admin = node.client().admin();
            TableInfo table = admin.createTable(YEARS, yearly(Map.of()));
            List<String> next = admin.partitions(table).get(1).values();
            admin.dropPartition(table, next);
            ViewInfo view = admin.createView(new TablePath("fluss", "first"), query("SELECT 1"));
            admin.alterView(view, query("SELECT 2"));
            admin.renameView(view, "second");
            admin.dropView(admin.createView(new TablePath("fluss", "gone"), query("SELECT 3")));
            assertThatThrownBy(() -> admin.renameView(view, "years"))
                    .hasMessage("Table fluss.years already exists.");

            node.close();
            node.start();

            Admin later = node.client().admin();
            TablePath second = new TablePath("fluss", "second");
            assertThat(later.partitions(table))
                    .extracting(Partition::values)
                    .hasSize(2)
                    .contains(next);
            assertThat(later.views("fluss")).containsExactly("second");
            assertThat(later.findView(second))
                    .contains(new ViewInfo(view.id(), second, query("SELECT 2")));
            assertThatThrownBy(() -> later.createTable(second, yearly(Map.of())))
                    .hasMessage("View fluss.second already exists.");
        }
    }

    @Test
    void retentionDropsPartitionsAndRefusesTheirWriters() {
        try (TestNode node = new TestNode(folder, "auto-partition.check.interval=50ms")) {
            Admin admin = node.client().admin();
            TableInfo table = admin.createTable(YEARS, yearly(Map.of(RETENTION, "-1")));
            List<String> current = admin.partitions(table).get(0).values();
            TableWriter writer = node.client().newWriter(table);
            writer.append(1, "1999");
            writer.append(2, "undated");
            writer.flush();

            admin.alterOptions(table, Map.of(RETENTION, "1"), List.of());

            assertThat(admin.partitions(table))
                    .extracting(p -> p.values().get(0))
                    .hasSize(3)
                    .contains("undated")
                    .doesNotContain("1999");
            writer.append(3, "1999");
            assertThatThrownBy(writer::close)
                    .hasMessageContaining("Partition [1999] is past retention");
            admin.dropPartition(table, current);
            TestNode.eventually(
                    () ->
                            assertThat(admin.partitions(table))
                                    .extracting(Partition::values)
                                    .contains(current));
            assertThatThrownBy(
                            () ->
                                    admin.createTable(
                                            new TablePath("fluss", "wide"),
                                            yearly(Map.of("bucket.num", "6000"))))
                    .hasMessageContaining("9 automatic partitions of 6000 buckets");
        }
    }

    private static ViewDefinition query(String sql) {
        return new ViewDefinition(
                List.of(new ViewDefinition.Field("n", "INT", Optional.empty())),
                sql,
                sql,
                Optional.empty(),
                Map.of());
    }

    private static TableDefinition yearly(Map<String, String> more) {
        Map<String, String> options = new HashMap<>(more);
        options.put("table.auto-partition.enabled", "true");
        options.put("table.auto-partition.time-unit", "year");
        Schema schema =
                Schema.builder().column("n", DataType.INT).column("year", DataType.STRING).build();
        return new TableDefinition(schema, List.of("year"), options, Optional.empty(), Map.of());
    }
}
