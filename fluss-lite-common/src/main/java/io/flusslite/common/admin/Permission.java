package io.flusslite.common.admin;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TablePath;
import java.util.Locale;
import java.util.Optional;

/**
 * A right on a table, on a database with all that it holds, or with neither on the whole server. It
 * goes by name, so it may be given before its table exists, and it outlasts a drop.
 */
@PublicApi
public record Permission(Right right, Optional<String> database, Optional<String> table) {
    /** What a user may do. */
    @PublicApi
    public enum Right {
        /** Scan, look up, and hold leases and pins. */
        READ,
        /** Insert, update and delete rows, and add the partitions that they need. */
        WRITE,
        /** Both; and create, alter, truncate and drop; and give rights to others. */
        ADMIN
    }

    public Permission {
        database.ifPresent(name -> TablePath.requireName("database", name));
        table.ifPresent(name -> TablePath.requireName("table", name));
        if (table.isPresent() && database.isEmpty()) {
            throw FlussLiteException.invalid(
                    "A right on the table '%s' needs its database.", table.get());
        }
    }

    public static Permission onServer(Right right) {
        return new Permission(right, Optional.empty(), Optional.empty());
    }

    public static Permission onDatabase(Right right, String database) {
        return new Permission(right, Optional.of(database), Optional.empty());
    }

    public static Permission onTable(Right right, TablePath table) {
        return new Permission(right, Optional.of(table.database()), Optional.of(table.table()));
    }

    @Internal
    public boolean implies(Permission other) {
        return (right == Right.ADMIN || right == other.right) && contains(other);
    }

    /** Whether what the other is on lies within what this is on, whatever the rights. */
    @Internal
    public boolean contains(Permission other) {
        return (database.isEmpty() || database.equals(other.database))
                && (table.isEmpty() || table.equals(other.table));
    }

    @Internal
    public Permission with(Right another) {
        return new Permission(another, database, table);
    }

    /** What it is on, as in {@code table shop.orders}. */
    @Internal
    public String scope() {
        return table.map(name -> "table " + new TablePath(database.orElseThrow(), name))
                .or(() -> database.map(name -> "database " + name))
                .orElse("the server");
    }

    /** As in {@code read on table shop.orders}. */
    @Override
    public String toString() {
        return right.name().toLowerCase(Locale.ROOT) + " on " + scope();
    }
}
