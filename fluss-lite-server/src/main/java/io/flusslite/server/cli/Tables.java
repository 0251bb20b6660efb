package io.flusslite.server.cli;

import io.flusslite.client.Admin;
import io.flusslite.common.admin.Database;
import io.flusslite.common.config.Spelling;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the table that a user has named. */
final class Tables {
    private Tables() {}

    /** Takes DATABASE.TABLE. The error for a name that is not there suggests the nearest. */
    static TableInfo require(Admin admin, String name) {
        if (!name.contains(".")) {
            throw FlussLiteException.invalid(
                    "'%.100s' names no database. Write DATABASE.TABLE%s.",
                    name, nearest(admin, name).map(full -> ", such as " + full).orElse(""));
        }
        return admin.table(TablePath.parse(name));
    }

    /** As {@link #require} reads it. */
    static String name(String database, String table) {
        return quote(database) + "." + quote(table);
    }

    /** Of every partition, oldest first. */
    static List<BucketId> buckets(Admin admin, TableInfo table) {
        return admin.partitions(table).stream()
                .flatMap(p -> table.buckets(p.id()).stream())
                .toList();
    }

    /** The full name of the table, in any database, whose own name is most like the typed one. */
    private static Optional<String> nearest(Admin admin, String typed) {
        Map<String, String> fullNames = new LinkedHashMap<>();
        for (Database database : admin.databases()) {
            admin.tables(database.name())
                    .forEach(table -> fullNames.putIfAbsent(table, name(database.name(), table)));
        }
        return Spelling.nearest(typed, fullNames.keySet()).map(fullNames::get);
    }

    private static String quote(String part) {
        return part.contains(".") || part.contains("`")
                ? "`" + part.replace("`", "``") + "`"
                : part;
    }
}
