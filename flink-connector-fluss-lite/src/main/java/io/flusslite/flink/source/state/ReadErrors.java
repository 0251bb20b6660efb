package io.flusslite.flink.source.state;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TableInfo;

/** Words the server's failures for the user of a source. */
public final class ReadErrors {
    private ReadErrors() {}

    public static FlussLiteException explain(FlussLiteException failure, TableInfo table) {
        if (failure.code() != ErrorCode.TABLE_NOT_FOUND) {
            return failure.during("Cannot read " + table.path());
        }
        return FlussLiteException.of(
                ErrorCode.TABLE_NOT_FOUND,
                "Cannot read %s: the table with table id %d has been dropped. To read a new table"
                        + " of that name, submit the job again, without its state.",
                table.path(),
                table.id());
    }
}
