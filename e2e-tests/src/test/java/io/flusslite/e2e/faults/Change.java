package io.flusslite.e2e.faults;

import io.flusslite.common.column.ChangeKind;

/**
 * A record of a log or changelog.
 *
 * @param step how many writes its key had before the one that made this row
 * @param serial rises with each row that the bucket's writer writes
 */
record Change(ChangeKind kind, int key, long step, long serial) {
    @Override
    public String toString() {
        return "%s[key %d, step %d]".formatted(kind.symbol(), key, step);
    }
}
