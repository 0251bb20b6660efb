package io.flusslite.server.cli;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Lookuper;
import io.flusslite.client.TableRow;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.export.ValueText;
import io.flusslite.server.ingest.TextValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Looks up one row. */
@Command(
        name = "get",
        description = "Show the row that has a primary key.",
        footer = {
            "fluss-lite get shop.customers 42",
            "fluss-lite get shop.orders 2025-03-01 1007 --json",
            "fluss-lite get shop.coupons -- -HALF    # a key that looks like an option"
        },
        exitCodeList = {"0:The row was found.", "3:No row has the key."})
final class GetCommand implements Callable<Integer> {
    @CommandLine.Parameters(
            index = "0",
            paramLabel = "DATABASE.TABLE",
            description = "A table with a primary key.")
    private String name = "";

    @CommandLine.Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "KEY",
            description =
                    "A value for each column of the key, in its order, as `export` writes it.")
    private List<String> key = new ArrayList<>();

    @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
    @CommandLine.Mixin private Output output = new Output();

    @Override
    public Integer call() {
        try (FlussLiteClient client = bootstrap.connectBriefly()) {
            TableInfo table = Tables.require(client.admin(), name);
            Object[] values = parseKey(table);
            try (Lookuper lookuper = client.newLookuper(table, table.schema().columns())) {
                Optional<TableRow> found = lookuper.lookup(values).join();
                if (found.isEmpty()) {
                    output.note(
                            "%s has no row with the key %s.", table.path(), String.join(", ", key));
                    return Exit.NO;
                }
                TableRow row = found.get();
                output.println(
                        output.isJson()
                                ? ValueText.json(row.columns(), row.batch(), row.index())
                                : text(row));
                return Exit.DONE;
            }
        }
    }

    private Object[] parseKey(TableInfo table) {
        List<Column> columns = table.schema().select(table.schema().primaryKey());
        if (columns.isEmpty()) {
            throw FlussLiteException.invalid(
                    "%s is a log table, which has no key. Read it with `fluss-lite tail` or `fluss-lite export`.",
                    table.path());
        }
        if (key.size() != columns.size()) {
            throw output.wrongUsage(
                    "The key of %s is (%s). Give %s, not %d.",
                    table.path(),
                    String.join(", ", table.schema().primaryKey()),
                    TextTable.count(columns.size(), "value"),
                    key.size());
        }
        return IntStream.range(0, key.size())
                .mapToObj(i -> parse(columns.get(i), key.get(i)))
                .toArray();
    }

    private Object parse(Column column, String text) {
        try {
            return TextValues.parse(column.type(), text);
        } catch (FlussLiteException e) {
            throw output.wrongUsage(
                    "Key column '%s': %s", column.name(), String.valueOf(e.getMessage()));
        }
    }

    /** Values are JSON here too, which tells NULL from "NULL" and keeps each on its line. */
    private static String text(TableRow row) {
        TextTable lines = new TextTable(List.of("COLUMN", "VALUE"));
        List<@Nullable Object> values = row.values();
        for (int i = 0; i < values.size(); i++) {
            Column column = row.columns().get(i);
            lines.add(
                    List.of(
                            column.name(),
                            Printable.json(ValueText.json(column.type(), values.get(i)))));
        }
        return lines.format();
    }
}
