package io.flusslite.common.protocol;

import io.flusslite.common.admin.Database;
import io.flusslite.common.table.ColumnChange;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableOptions;
import io.flusslite.common.table.TablePath;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Messages about databases, tables and partitions.
 *
 * <p>A create carries a {@code token}, random for each call and the same for its repeats, by which
 * the server tells a repeat from a clash. A drop of a table or partition names the id, and succeeds
 * if that is gone. Saying "does not exist" is left to the client, which looks before it drops.
 */
public final class CatalogMessages {
    /** The database that a new server starts with. */
    public static final String DEFAULT_DATABASE = "fluss";

    private CatalogMessages() {}

    /** Fails with DATABASE_EXISTS. */
    public record CreateDatabase(Database database, long token) {}

    /** Succeeds if there is no such database. Fails with DATABASE_NOT_EMPTY unless cascading. */
    public record DropDatabase(String name, boolean cascade) {}

    /** Every database, by name. */
    public record Databases(List<Database> databases) {}

    /** Fails with DATABASE_NOT_FOUND or TABLE_EXISTS. */
    public record CreateTable(TablePath path, TableDefinition definition, long token) {}

    /** Sets and removes options. Of {@link TableOptions}, only the alterable ones can change. */
    public record AlterOptions(long tableId, Map<String, String> set, List<String> reset) {}

    /**
     * Makes all the changes or none. Fails with SCHEMA_CHANGED unless the table has the schema, or
     * the call with this token has replaced it.
     */
    public record AlterSchema(
            long tableId,
            int schemaId,
            List<ColumnChange> changes,
            Optional<Map<String, String>> engineProperties,
            long token) {}

    /** Within its database. Fails with TABLE_NOT_FOUND or TABLE_EXISTS. */
    public record RenameTable(long tableId, String name) {}

    /** Fails with TABLE_NOT_FOUND. */
    public record GetTable(long tableId) {}

    /** Removes a table with its data, and its entries in any lease. */
    public record DropTable(long tableId) {}

    /** Fails with DATABASE_NOT_FOUND. */
    public record ListTables(String database) {}

    /** Table names, sorted. */
    public record Tables(List<String> names) {}

    /**
     * Adds a partition. If it exists, that one is the answer when {@code ifNotExists} is set, and
     * otherwise PARTITION_EXISTS.
     */
    public record CreatePartition(
            long tableId, List<String> values, boolean ifNotExists, long token) {}

    /** Removes a partition with its data, and its entries in any lease. */
    public record DropPartition(long tableId, long partitionId) {}

    /** Fails with TABLE_NOT_FOUND. */
    public record ListPartitions(long tableId) {}

    /** Partitions, oldest first. An unpartitioned table has {@link Partition#WHOLE_TABLE}. */
    public record Partitions(List<Partition> partitions) {}
}
