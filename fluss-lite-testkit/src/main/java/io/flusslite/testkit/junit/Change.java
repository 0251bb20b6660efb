package io.flusslite.testkit.junit;

import io.flusslite.common.api.PublicApi;
import org.apache.flink.types.RowKind;

/**
 * A row of a changelog, for a row that is a Java record. A Flink {@code Row} carries its own kind.
 *
 * @param row in any of the forms that {@link TestTable} takes
 */
@PublicApi
public record Change(RowKind kind, Object row) {
    public static Change insert(Object row) {
        return new Change(RowKind.INSERT, row);
    }

    public static Change updateBefore(Object row) {
        return new Change(RowKind.UPDATE_BEFORE, row);
    }

    public static Change updateAfter(Object row) {
        return new Change(RowKind.UPDATE_AFTER, row);
    }

    public static Change delete(Object row) {
        return new Change(RowKind.DELETE, row);
    }
}
