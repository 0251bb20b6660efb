package io.flusslite.flink.catalog;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.table.Unsupported;
import java.util.List;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;

/**
 * The parts of Flink's interface that have nothing behind them: empty to read, refused to write.
 */
abstract class TablesOnlyCatalog implements Catalog {
    final String name;

    TablesOnlyCatalog(String name) {
        this.name = name;
    }

    @Override
    public void alterPartition(
            ObjectPath path,
            CatalogPartitionSpec spec,
            CatalogPartition changed,
            boolean ifExists) {
        throw noAlterTable();
    }

    /** The planner takes this exception as its cue to filter the partitions itself. */
    @Override
    public List<CatalogPartitionSpec> listPartitionsByFilter(
            ObjectPath path, List<Expression> filters) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<String> listFunctions(String database) {
        return List.of();
    }

    @Override
    public CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
        throw new FunctionNotExistException(name, path);
    }

    @Override
    public boolean functionExists(ObjectPath path) {
        return false;
    }

    @Override
    public void createFunction(ObjectPath path, CatalogFunction function, boolean ifNotExists) {
        throw Unsupported.feature("A stored function", "Use CREATE TEMPORARY FUNCTION.");
    }

    @Override
    public void alterFunction(ObjectPath path, CatalogFunction changed, boolean ifExists)
            throws FunctionNotExistException {
        dropFunction(path, ifExists);
    }

    @Override
    public void dropFunction(ObjectPath path, boolean ifExists) throws FunctionNotExistException {
        if (!ifExists) {
            throw new FunctionNotExistException(name, path);
        }
    }

    @Override
    public CatalogTableStatistics getTableStatistics(ObjectPath path) {
        return CatalogTableStatistics.UNKNOWN;
    }

    @Override
    public CatalogColumnStatistics getTableColumnStatistics(ObjectPath path) {
        return CatalogColumnStatistics.UNKNOWN;
    }

    @Override
    public CatalogTableStatistics getPartitionStatistics(
            ObjectPath path, CatalogPartitionSpec spec) {
        return CatalogTableStatistics.UNKNOWN;
    }

    @Override
    public CatalogColumnStatistics getPartitionColumnStatistics(
            ObjectPath path, CatalogPartitionSpec spec) {
        return CatalogColumnStatistics.UNKNOWN;
    }

    @Override
    public void alterTableStatistics(
            ObjectPath path, CatalogTableStatistics statistics, boolean ifExists) {
        throw noStatistics();
    }

    @Override
    public void alterTableColumnStatistics(
            ObjectPath path, CatalogColumnStatistics statistics, boolean ifExists) {
        throw noStatistics();
    }

    @Override
    public void alterPartitionStatistics(
            ObjectPath path,
            CatalogPartitionSpec spec,
            CatalogTableStatistics statistics,
            boolean ifExists) {
        throw noStatistics();
    }

    @Override
    public void alterPartitionColumnStatistics(
            ObjectPath path,
            CatalogPartitionSpec spec,
            CatalogColumnStatistics statistics,
            boolean ifExists) {
        throw noStatistics();
    }

    static FlussLiteException noAlterTable() {
        return Unsupported.feature(
                "ALTER TABLE, other than to change its name, columns, watermark or options or to add or drop a partition,",
                "Create a new table and copy the rows with INSERT INTO.");
    }

    private static FlussLiteException noStatistics() {
        return Unsupported.feature("ANALYZE TABLE", "Queries run without statistics.");
    }
}
