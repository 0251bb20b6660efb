package io.flusslite.flink.source.state;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;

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

    /** The last of many failed calls, with the whole wait in place of that one call's. */
    public static FlussLiteException gaveUp(FlussLiteException last, long waitedMillis) {
        return FlussLiteException.of(
                last.code(),
                "%s Gave up after %d ms. Check the server, or raise 'client.retry-timeout'.",
                String.valueOf(last.getMessage()).replaceFirst(" Gave up after \\d+ ms\\..*", ""),
                waitedMillis);
    }

    /** Snapshot ids only rise, so a server that has no newer one has gone back in time. */
    public static FlussLiteException olderServer(Hold lost, TablePath table) {
        return FlussLiteException.of(
                ErrorCode.OFFSET_OUT_OF_RANGE,
                "Cannot resume %s: its snapshot %d is gone, and the server has"
                        + " no newer one. The server's data is older than this job's state, as"
                        + " when it is put back from a backup. Restore an older savepoint, or start"
                        + " the job without its state.",
                lost.bucket().describe(table),
                lost.snapshotId().orElseThrow());
    }

    /** Only a whole changelog says what the rows were at some time. */
    public static FlussLiteException historyExpired(
            BucketId bucket, long earliestOffset, TablePath table) {
        return FlussLiteException.of(
                ErrorCode.OFFSET_OUT_OF_RANGE,
                "Cannot read %s up to a time: that replays its whole changelog, of which the first %d records have expired. Read up to 'latest-offset', or set 'scan.startup.mode' to 'earliest' for the changes that are left.",
                bucket.describe(table),
                earliestOffset);
    }

    /** A restart would lease the same snapshot again, so the way out is to let it go. */
    public static FlussLiteException corruptSnapshot(
            FlussLiteException failure, Hold held, TablePath table) {
        return FlussLiteException.of(
                ErrorCode.CORRUPT,
                "Cannot read snapshot %d of %s: %s Remove the leases that hold it with `fluss-lite"
                        + " lease drop`, and restore the job once newer snapshots have replaced it.",
                held.snapshotId().orElseThrow(),
                held.bucket().describe(table),
                failure.getMessage());
    }
}
