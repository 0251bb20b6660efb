package io.flusslite.server.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.WordTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CapacityTest {
    private final Catalog catalog = new Catalog();
    private final Capacity capacity = new Capacity(1 << 20);

    @Test
    void theBucketsOfAllTablesCountTogether() {
        addTable(1, "");
        addTable(2, "");
        addPartition(1, 1);
        addPartition(2, 2);

        assertThatThrownBy(() -> addPartition(2, 3))
                .hasMessageContaining("would have 150 buckets; the limit is 102");
        catalog.remove(Scope.partition(1, 1));
        addPartition(2, 3);
    }

    @Test
    void definitionsCanShrinkWhenTheyCannotGrowAndADropFreesAllOfOne() {
        addTable(1, "x".repeat(20_000));
        addPartition(1, 1);

        assertThatThrownBy(() -> addTable(2, "x".repeat(20_000)))
                .hasMessageContaining("an eighth of the coordinator's heap");
        new Capacity(0).requireRoom(catalog, table(1, "shorter"));
        addTable(1, "x".repeat(25_000));
        catalog.remove(Scope.table(1));
        assertThat(catalog.bytes()).isZero();
    }

    private void addTable(long id, String comment) {
        capacity.requireRoom(catalog, table(id, comment));
        catalog.add(new Catalog.TableEntry(table(id, comment), 0));
    }

    private void addPartition(long table, long id) {
        Catalog.PartitionEntry entry =
                new Catalog.PartitionEntry(table, new Partition(id, List.of("" + id)), 0);
        capacity.requireRoom(catalog, entry);
        catalog.add(entry);
    }

    private static TableInfo table(long id, String comment) {
        return new TableInfo(
                id,
                new TablePath("db", "t" + id),
                new TableDefinition(
                        WordTable.PLAIN, List.of("id"), Map.of(), Optional.of(comment), Map.of()),
                50,
                0);
    }
}
