package io.flusslite.flink.catalog;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.Database;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewInfo;
import io.flusslite.flink.source.reader.View;
import io.flusslite.flink.table.Unsupported;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionImpl;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionAlreadyExistsException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.procedures.Procedure;
import org.jspecify.annotations.Nullable;

/**
 * A server's databases, tables, views and partitions. Nothing is cached. Failures for which Flink
 * has an exception become that exception, and the others pass through.
 */
final class FlussLiteCatalog extends TablesOnlyCatalog {
    private final String defaultDatabase;
    private final Map<String, String> clientOptions;
    private @Nullable FlussLiteClient client;

    FlussLiteCatalog(String name, String defaultDatabase, Map<String, String> clientOptions) {
        super(name);
        this.defaultDatabase = defaultDatabase;
        this.clientOptions = clientOptions;
    }

    /** Fails now, and not at the first statement, if the server is not there. */
    @Override
    public void open() {
        try {
            List<String> databases = listDatabases();
            if (!databases.contains(defaultDatabase)
                    && !defaultDatabase.equals(CatalogMessages.DEFAULT_DATABASE)) {
                throw FlussLiteException.of(
                        ErrorCode.DATABASE_NOT_FOUND,
                        "There is no database '%s'%s. Set 'default-database' to one of %s.",
                        defaultDatabase,
                        CatalogSecurity.logsIn(clientOptions)
                                ? " in which the user has a right"
                                : "",
                        databases);
            }
        } catch (FlussLiteException e) {
            close();
            throw e;
        }
    }

    @Override
    public synchronized void close() {
        if (client != null) {
            client.close();
            client = null;
        }
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new CatalogTableFactory(clientOptions));
    }

    @Override
    public String getDefaultDatabase() {
        return defaultDatabase;
    }

    @Override
    public List<String> listDatabases() {
        return admin().databases().stream().map(Database::name).toList();
    }

    @Override
    public boolean databaseExists(String database) {
        return listDatabases().contains(database);
    }

    @Override
    public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
        return admin().databases().stream()
                .filter(found -> found.name().equals(database))
                .findFirst()
                .map(
                        found ->
                                new CatalogDatabaseImpl(
                                        found.properties(), found.comment().orElse(null)))
                .orElseThrow(() -> new DatabaseNotExistException(name, database));
    }

    @Override
    public void createDatabase(String database, CatalogDatabase definition, boolean ifNotExists)
            throws DatabaseAlreadyExistException {
        Optional<String> comment = CatalogTables.comment(definition.getComment());
        try {
            admin().createDatabase(new Database(database, comment, definition.getProperties()));
        } catch (FlussLiteException e) {
            rethrowUnless(ErrorCode.DATABASE_EXISTS, e);
            if (!ifNotExists) {
                throw new DatabaseAlreadyExistException(name, database);
            }
        }
    }

    @Override
    public void dropDatabase(String database, boolean ifExists, boolean cascade)
            throws DatabaseNotExistException, DatabaseNotEmptyException {
        try {
            if (cascade) {
                admin().dropDatabaseCascade(database);
            } else {
                admin().dropDatabase(database);
            }
        } catch (FlussLiteException e) {
            if (e.code() == ErrorCode.DATABASE_NOT_EMPTY) {
                throw new DatabaseNotEmptyException(name, database, e);
            }
            rethrowUnless(ErrorCode.DATABASE_NOT_FOUND, e);
            if (!ifExists) {
                throw new DatabaseNotExistException(name, database);
            }
        }
    }

    @Override
    public void alterDatabase(String database, CatalogDatabase changed, boolean ifExists)
            throws DatabaseNotExistException {
        Optional<String> comment = CatalogTables.comment(changed.getComment());
        try {
            admin().alterDatabase(new Database(database, comment, changed.getProperties()));
        } catch (FlussLiteException e) {
            rethrowUnless(ErrorCode.DATABASE_NOT_FOUND, e);
            if (!ifExists) {
                throw new DatabaseNotExistException(name, database);
            }
        }
    }

    /** To Flink, a view is a kind of table. */
    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        return list(
                database,
                () ->
                        Stream.concat(
                                        admin().tables(database).stream(),
                                        admin().views(database).stream())
                                .sorted()
                                .toList());
    }

    @Override
    public List<String> listViews(String database) throws DatabaseNotExistException {
        return list(database, () -> admin().views(database));
    }

    private List<String> list(String database, Supplier<List<String>> names)
            throws DatabaseNotExistException {
        try {
            return names.get();
        } catch (FlussLiteException e) {
            rethrowUnless(ErrorCode.DATABASE_NOT_FOUND, e);
            throw new DatabaseNotExistException(name, database);
        }
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return find(stored(path)).isPresent() || findView(path).isPresent();
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        try {
            return find(stored(path))
                    .map(View.of(path.getObjectName())::definition)
                    .<CatalogBaseTable>map(table -> CatalogTables.toFlink(table, clientOptions))
                    .or(() -> findView(path).map(view -> CatalogViews.toFlink(view.definition())))
                    .orElseThrow(() -> new TableNotExistException(name, path));
        } catch (FlussLiteException e) {
            // Flink first tries the "shop" of shop.orders as a table of the current database.
            if (e.code() == ErrorCode.FORBIDDEN && databaseExists(path.getObjectName())) {
                throw new TableNotExistException(name, path, e);
            }
            throw e;
        }
    }

    @Override
    public void createTable(ObjectPath path, CatalogBaseTable table, boolean ifNotExists)
            throws TableAlreadyExistException, DatabaseNotExistException {
        TablePath tablePath = tablePath(path);
        try {
            if (table instanceof CatalogView view) {
                admin().createView(tablePath, CatalogViews.fromFlink(view));
            } else {
                admin().createTable(
                                tablePath,
                                CatalogTables.fromFlink(tablePath, table, clientOptions));
            }
        } catch (FlussLiteException e) {
            if (e.code() == ErrorCode.DATABASE_NOT_FOUND) {
                throw new DatabaseNotExistException(name, path.getDatabaseName());
            }
            rethrowUnless(ErrorCode.TABLE_EXISTS, e);
            if (!ifNotExists) {
                throw new TableAlreadyExistException(name, path);
            }
        }
    }

    @Override
    public void alterTable(
            ObjectPath path, CatalogBaseTable changed, List<TableChange> changes, boolean ifExists)
            throws TableNotExistException {
        if (changed instanceof CatalogView) {
            alterTable(path, changed, ifExists);
        } else if (!ifExists || tableExists(path)) {
            TableInfo table = table(path);
            if (changes.stream().allMatch(OptionChanges::isOne)) {
                OptionChanges options = OptionChanges.of(table, changes);
                admin().alterOptions(table, options.set(), options.reset());
            } else if (changed instanceof ResolvedCatalogTable resolved) {
                SchemaChanges schema = SchemaChanges.of(table, resolved, changes);
                admin().alterSchema(
                                table, schema.columns(), Optional.of(schema.engineProperties()));
            } else {
                throw noAlterTable();
            }
        }
    }

    @Override
    public void alterTable(ObjectPath path, CatalogBaseTable changed, boolean ifExists)
            throws TableNotExistException {
        if (!(changed instanceof CatalogView query)) {
            throw noAlterTable();
        }
        viewToAlter(path, ifExists)
                .ifPresent(view -> admin().alterView(view, CatalogViews.fromFlink(query)));
    }

    @Override
    public void renameTable(ObjectPath path, String newName, boolean ifExists)
            throws TableNotExistException, TableAlreadyExistException {
        try {
            Optional<TableInfo> table = find(path);
            if (table.isPresent()) {
                admin().renameTable(table.get(), newName);
            } else {
                viewToAlter(path, ifExists).ifPresent(view -> admin().renameView(view, newName));
            }
        } catch (FlussLiteException e) {
            rethrowUnless(ErrorCode.TABLE_EXISTS, e);
            throw new TableAlreadyExistException(
                    name, new ObjectPath(path.getDatabaseName(), newName));
        }
    }

    @Override
    public void dropTable(ObjectPath path, boolean ifExists) throws TableNotExistException {
        try {
            findView(path)
                    .ifPresentOrElse(admin()::dropView, () -> admin().dropTable(tablePath(path)));
        } catch (FlussLiteException e) {
            if (e.code() != ErrorCode.DATABASE_NOT_FOUND) {
                rethrowUnless(ErrorCode.TABLE_NOT_FOUND, e);
            }
            if (!ifExists) {
                throw new TableNotExistException(name, path);
            }
        }
    }

    @Override
    public List<CatalogPartitionSpec> listPartitions(ObjectPath path)
            throws TableNotExistException, TableNotPartitionedException {
        return listPartitions(path, new CatalogPartitionSpec(Map.of()));
    }

    @Override
    public List<CatalogPartitionSpec> listPartitions(ObjectPath path, CatalogPartitionSpec part)
            throws TableNotExistException, TableNotPartitionedException {
        TableInfo table = partitionedTable(path);
        return new PartitionSpecs(table).matching(part, admin().partitions(table));
    }

    @Override
    public boolean partitionExists(ObjectPath path, CatalogPartitionSpec spec) {
        return find(path)
                .filter(table -> table.definition().isPartitioned())
                .filter(
                        table ->
                                admin().partitions(table).stream()
                                        .map(Partition::values)
                                        .anyMatch(new PartitionSpecs(table).values(spec)::equals))
                .isPresent();
    }

    @Override
    public CatalogPartition getPartition(ObjectPath path, CatalogPartitionSpec spec)
            throws PartitionNotExistException {
        if (!partitionExists(path, spec)) {
            throw new PartitionNotExistException(name, path, spec);
        }
        return new CatalogPartitionImpl(Map.of(), null);
    }

    @Override
    public void createPartition(
            ObjectPath path,
            CatalogPartitionSpec spec,
            CatalogPartition partition,
            boolean ifNotExists)
            throws TableNotExistException,
                    TableNotPartitionedException,
                    PartitionAlreadyExistsException {
        if (!partition.getProperties().isEmpty()) {
            throw Unsupported.feature("A partition with options", "Remove its WITH clause.");
        }
        TableInfo table = partitionedTable(path);
        try {
            admin().createPartition(table, new PartitionSpecs(table).values(spec));
        } catch (FlussLiteException e) {
            rethrowUnless(ErrorCode.PARTITION_EXISTS, e);
            if (!ifNotExists) {
                throw new PartitionAlreadyExistsException(name, path, spec);
            }
        }
    }

    @Override
    public void dropPartition(ObjectPath path, CatalogPartitionSpec spec, boolean ifExists)
            throws PartitionNotExistException {
        TableInfo table = admin().table(tablePath(path));
        try {
            admin().dropPartition(table, new PartitionSpecs(table).values(spec));
        } catch (FlussLiteException e) {
            rethrowUnless(ErrorCode.PARTITION_NOT_FOUND, e);
            if (!ifExists) {
                throw new PartitionNotExistException(name, path, spec);
            }
        }
    }

    /** The procedures are in {@code sys}, and in every other database too. */
    @Override
    public List<String> listProcedures(String database) throws DatabaseNotExistException {
        if (!hasProcedures(database)) {
            throw new DatabaseNotExistException(name, database);
        }
        return List.copyOf(Procedures.of(client()).keySet());
    }

    @Override
    public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
        Procedure procedure = Procedures.of(client()).get(path.getObjectName());
        if (procedure == null || !hasProcedures(path.getDatabaseName())) {
            throw new ProcedureNotExistException(name, path);
        }
        return procedure;
    }

    private boolean hasProcedures(String database) {
        return database.equals("sys") || databaseExists(database);
    }

    private TableInfo partitionedTable(ObjectPath path)
            throws TableNotExistException, TableNotPartitionedException {
        TableInfo table = table(path);
        if (!table.definition().isPartitioned()) {
            throw new TableNotPartitionedException(name, path);
        }
        return table;
    }

    private TableInfo table(ObjectPath path) throws TableNotExistException {
        return find(path).orElseThrow(() -> new TableNotExistException(name, path));
    }

    private Optional<TableInfo> find(ObjectPath path) {
        return admin().findTable(tablePath(path));
    }

    private Optional<ViewInfo> findView(ObjectPath path) {
        return stored(path).equals(path) ? admin().findView(tablePath(path)) : Optional.empty();
    }

    private Optional<ViewInfo> viewToAlter(ObjectPath path, boolean ifExists)
            throws TableNotExistException {
        if (find(path).isPresent()) {
            throw noAlterTable();
        }
        Optional<ViewInfo> view = findView(path);
        if (view.isEmpty() && !ifExists) {
            throw new TableNotExistException(name, path);
        }
        return view;
    }

    private Admin admin() {
        return client().admin();
    }

    private synchronized FlussLiteClient client() {
        if (client == null) {
            client = FlussLiteClient.connect(clientOptions);
        }
        return client;
    }

    /** A virtual table can only be read. All else that names one is refused for its '$'. */
    private static ObjectPath stored(ObjectPath path) {
        return new ObjectPath(
                path.getDatabaseName(),
                View.storedPath(path.getDatabaseName(), path.getObjectName()).table());
    }

    private static TablePath tablePath(ObjectPath path) {

        return new TablePath(path.getDatabaseName(), path.getObjectName());
    }

    private static void rethrowUnless(ErrorCode expected, FlussLiteException failure) {
        if (failure.code() != expected) {
            throw failure;
        }
    }
}
