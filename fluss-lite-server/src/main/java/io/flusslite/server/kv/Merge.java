package io.flusslite.server.kv;

import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.DeleteBehavior;
import io.flusslite.common.table.MergeEngine;
import io.flusslite.common.table.TableDefinition;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a key holds after a write.
 *
 * <p>A row that changes nothing leaves no trace in the log, so a retry may present it again. That
 * is as if it had arrived only then, which its writer cannot tell apart.
 */
@FunctionalInterface
interface Merge {
    /** What becomes of the key. */
    enum Outcome {
        UNCHANGED,
        TAKES_INCOMING,
        REMOVED
    }

    /** {@code stored} is the key's row, if it has one, as {@link StoredRowReader} reads it. */
    Outcome decide(byte @Nullable [] stored, RowBatch incoming, int row);

    static Merge of(TableDefinition table) {
        Merge upsert =
                table.mergeEngine()
                        .map(Merge::of)
                        .orElse((stored, incoming, row) -> Outcome.TAKES_INCOMING);
        boolean deletes = table.deleteBehavior() == DeleteBehavior.ALLOW;
        return (stored, incoming, row) -> {
            if (incoming.kind(row).isRetraction()) {
                return deletes && stored != null ? Outcome.REMOVED : Outcome.UNCHANGED;
            }
            return upsert.decide(stored, incoming, row);
        };
    }

    private static Merge of(MergeEngine engine) {
        return switch (engine) {
            case FIRST_ROW ->
                    (stored, incoming, row) ->
                            stored == null ? Outcome.TAKES_INCOMING : Outcome.UNCHANGED;
        };
    }
}
