package io.flusslite.server.cli;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Transaction;
import io.flusslite.client.TransactionWriter;
import io.flusslite.common.admin.Database;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.ingest.ColumnNames;
import io.flusslite.server.ingest.Findings;
import io.flusslite.server.ingest.Input;
import io.flusslite.server.ingest.ReadOptions;
import io.flusslite.server.ingest.RowMapping;
import io.flusslite.server.ingest.TableFile;
import java.time.Clock;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Orders an import so that a failure leaves as little as can be: it checks the whole file, then
 * creates the table, stages the rows where no reader sees them, and commits them.
 */
final class Importer {
    /** What {@code --json} prints. */
    record Summary(
            String table,
            boolean created,
            List<NamedType> columns,
            List<String> primaryKey,
            long importedRows,
            long repeatedKeys,
            long badRows,
            List<Findings.BadRow> firstBadRows,
            List<String> notes) {}

    record NamedType(String name, String type) {}

    private static final String PARTLY = "The table may have some of the file's rows.";

    private final FlussLiteClient client;
    private final Output output;
    private final TablePath path;
    private final List<String> key;
    private final Optional<TableInfo> existing;

    /** Throws if the table is missing and may not be created, or has another key. */
    Importer(
            FlussLiteClient client,
            Output output,
            TablePath path,
            boolean mayCreate,
            List<String> key) {
        this.client = client;
        this.output = output;
        this.path = path;
        this.key = key;
        existing = client.admin().findTable(path);
        if (existing.isEmpty() && !mayCreate) {
            throw FlussLiteException.of(
                    ErrorCode.TABLE_NOT_FOUND,
                    "There is no table %s. To make it from the file, add --create.",
                    path);
        }
        existing.map(table -> table.schema().primaryKey()).ifPresent(this::requireKey);
    }

    /** Writes nothing if there are bad rows that may not be skipped. */
    Summary run(Input input, ReadOptions options, boolean skipBadRows) {
        try {

            TableFile file;
            try (Progress bar = Progress.ofBytes(output.streams(), "Reading", input.size())) {
                file =
                        TableFile.survey(
                                input,
                                options,
                                existing.map(TableInfo::schema),
                                key,
                                bar::advanceTo);
            }
            TableInfo planned =
                    existing.orElseGet(
                            () ->
                                    new TableInfo(
                                            0,
                                            path,
                                            TableDefinition.of(file.inferSchema(), Map.of()),
                                            1,
                                            0));
            RowMapping mapping = file.mapTo(planned);
            Findings findings;
            try (Progress bar = Progress.ofBytes(output.streams(), "Checking", input.size())) {
                findings =
                        file.check(mapping, Clock.system(ZoneId.systemDefault()), bar::advanceTo);
            }
            report(file.notes(), findings);
            boolean writes = findings.badRows() == 0 || skipBadRows;
            if (writes) {
                TableInfo table = existing.orElseGet(() -> create(planned.definition()));
                stage(table, input, file, mapping, findings).ifPresent(this::commit);
            }
            return new Summary(
                    path.toString(),
                    writes && existing.isEmpty(),
                    planned.schema().columns().stream()
                            .map(column -> new NamedType(column.name(), column.type().toString()))
                            .toList(),
                    planned.schema().primaryKey(),
                    writes ? findings.goodRows() : 0,
                    findings.repeatedKeys(),
                    findings.badRows(),
                    findings.firstBadRows(),
                    file.notes());
        } catch (FlussLiteException e) {
            throw e.during("Cannot import " + input.name());
        }
    }

    private void requireKey(List<String> actual) {
        List<Integer> places = key.stream().map(name -> ColumnNames.find(name, actual)).toList();
        if (!key.isEmpty() && !places.equals(IntStream.range(0, actual.size()).boxed().toList())) {
            throw FlussLiteException.invalid(
                    "%s exists, and has %s. Leave out --key, or name another table.",
                    path,
                    actual.isEmpty()
                            ? "no primary key"
                            : "the primary key " + String.join(",", actual));
        }
    }

    private void report(List<String> notes, Findings findings) {
        notes.forEach(note -> output.note("%s", note));
        findings.firstBadRows().forEach(row -> output.note("%s", Printable.line(row.toString())));
        long unlisted = findings.badRows() - findings.firstBadRows().size();
        if (unlisted > 0) {
            output.note("And %s.", TextTable.count(unlisted, "more bad row"));
        }
    }

    private TableInfo create(TableDefinition definition) {
        unlessThere(
                ErrorCode.DATABASE_EXISTS,
                () -> {
                    client.admin()
                            .createDatabase(
                                    new Database(path.database(), Optional.empty(), Map.of()));
                    output.note("Created the database %s.", path.database());
                });
        TableInfo table = client.admin().createTable(path, definition);
        Schema schema = table.schema();
        TextTable columns = new TextTable(List.of("COLUMN", "TYPE"));
        schema.columns()
                .forEach(column -> columns.add(List.of(column.name(), column.type().toString())));
        output.tell(
                "Created %s, %s:\n%s"
                        .formatted(
                                path,
                                schema.hasPrimaryKey()
                                        ? "with the primary key "
                                                + String.join(", ", schema.primaryKey())
                                        : "a log table",
                                columns.format().indent(2).stripTrailing()));
        return table;
    }

    private Optional<Transaction> stage(
            TableInfo table, Input input, TableFile file, RowMapping mapping, Findings findings) {
        TransactionWriter writer =
                client.newTransactionWriter(
                        table, mapping.written().columns().stream().map(Column::name).toList());
        try (Progress bar = Progress.ofBytes(output.streams(), "Writing", input.size())) {
            file.forEachGoodRow(
                    findings,
                    row -> writer.write(ChangeKind.INSERT, row, mapping::encode),
                    bar::advanceTo);
            writer.flush();
            // The server may refuse a partition, and a commit would drop an expired one's rows.
            for (List<String> values : findings.partitions()) {
                unlessThere(
                        ErrorCode.PARTITION_EXISTS,
                        () -> client.admin().createPartition(table, values));
            }
            return writer.prepare();
        } catch (FlussLiteException e) {
            throw new FlussLiteException(e.code(), e.getMessage() + " No row was imported.", e);
        } finally {
            writer.abort();
        }
    }

    /** A commit that is cut short leaves part of the rows, so Ctrl-C and SIGTERM wait for it. */
    private void commit(Transaction transaction) {
        CompletableFuture<String> outcome = new CompletableFuture<>();
        Thread finish =
                new Thread(
                        () -> {
                            output.note(
                                    "\nFinishing the commit first, so that no part of the file is missing.");
                            output.note("%s", outcome.join());
                        });
        Runtime.getRuntime().addShutdownHook(finish);
        String words = PARTLY;
        try (Progress bar = Progress.ofRows(output.streams(), "Committing", Progress.UNKNOWN)) {
            client.commit(transaction);
            bar.advanceTo(transaction.rows());
            words = "The import is complete.";
        } catch (FlussLiteException e) {
            throw new FlussLiteException(e.code(), e.getMessage() + " " + PARTLY, e);
        } finally {
            outcome.complete(words);
            cancel(finish);
        }
    }

    private static void cancel(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException alreadyRunning) {
            // It ends by itself, now that the outcome is known.
        }
    }

    private static void unlessThere(ErrorCode isThere, Runnable creation) {
        try {
            creation.run();
        } catch (FlussLiteException e) {
            if (e.code() != isThere) {
                throw e;
            }
        }
    }
}
