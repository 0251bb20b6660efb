package io.flusslite.flink.table;

import io.flusslite.common.table.WrittenColumns;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The columns that an INSERT writes. The planner fills the others with NULL, which would erase
 * them.
 *
 * <p>The list comes from the sink's context, which every supported Flink fills, also from a
 * compiled plan. The planner merges the INSERTs of a statement set only if their lists are equal.
 */
final class InsertColumns {
    private InsertColumns() {}

    /** {@code listed} has places among the declared columns, computed ones included. */
    static WrittenColumns of(
            DeclaredTable table, Optional<int[][]> listed, Set<String> staticPartition) {
        int[][] paths = listed.orElse(new int[0][]);
        if (paths.length == 0 || !table.hasPrimaryKey()) {
            return WrittenColumns.all(table.stored());
        }
        List<String> declared = table.declared().getResolvedSchema().getColumnNames();
        Set<String> names = new LinkedHashSet<>(staticPartition);
        for (int[] path : paths) {
            names.add(declared.get(path[0]));
        }
        return WrittenColumns.named(table.stored(), List.copyOf(names));
    }
}
