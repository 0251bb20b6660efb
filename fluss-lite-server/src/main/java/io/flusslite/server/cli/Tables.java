package io.flusslite.server.cli;

import io.flusslite.client.Admin;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import java.util.List;

/** Finds the table that a user has named. */
final class Tables {
    private Tables() {}

    /** Takes DATABASE.TABLE. The error for a name that is not there suggests the nearest. */
    static TableInfo require(Admin admin, String name) {
        return admin.table(TablePath.parse(name));
    }

    /** Of every partition, oldest first. */
    static List<BucketId> buckets(Admin admin, TableInfo table) {
        return admin.partitions(table).stream()
                .flatMap(p -> table.buckets(p.id()).stream())
                .toList();
    }
}
