package io.flusslite.server.cli;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.ingest.Input;
import io.flusslite.server.ingest.Notation;
import io.flusslite.server.ingest.ReadOptions;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Reads the arguments of an {@link Importer}, and prints what it has done. */
@Command(
        name = "import",
        description = {
            "Load a CSV or JSON Lines file into a table.",
            "The whole file is checked before anything is written. Its format, compression, delimiter and header are found out."
        },
        footer = {
            "fluss-lite import shop.customers customers.csv --create --key id",
            "fluss-lite import shop.orders orders.jsonl.gz --skip-bad-rows",
            "fluss-lite import shop.prices prices.csv --decimal comma --date-order dmy",
            "fluss-lite export shop.orders | fluss-lite import shop.copy - --create"
        },
        exitCodeList = "1:Failed, or there are bad rows and nothing was written.")
final class ImportCommand implements Callable<Integer> {
    @CommandLine.Parameters(
            index = "0",
            paramLabel = "DATABASE.TABLE",
            description = "A name with no database is in " + CatalogMessages.DEFAULT_DATABASE + ".")
    private String table = "";

    @CommandLine.Parameters(
            index = "1",
            paramLabel = "FILE",
            description = "The file, or - for standard input.")
    private String file = "";

    @CommandLine.Option(
            names = "--create",
            description =
                    "If they are missing, create the database, and the table with types that fit the file.")
    private boolean create;

    @CommandLine.Option(
            names = "--key",
            paramLabel = "COLS",
            split = ",",
            hideParamSyntax = true,
            description =
                    "The primary key's columns, with commas. Without it, a new table is a log table.")
    private List<String> key = new ArrayList<>();

    @CommandLine.Option(names = "--skip-bad-rows", description = "Import the other rows.")
    private boolean skipBadRows;

    @CommandLine.Option(
            names = "--ignore-unknown-columns",
            description = "Leave out columns that have no name, or one that may be misspelt.")
    private boolean ignoreUnknownColumns;

    @CommandLine.Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "That of a file with no byte order mark. Default: UTF-8")
    private String encoding = "UTF-8";

    @CommandLine.Option(
            names = "--delimiter",
            paramLabel = "CHAR",
            description = "What is between fields: a character, or tab.")
    private @Nullable String delimiter;

    @CommandLine.Option(
            names = "--header-line",
            paramLabel = "N",
            description = "The line that names the columns.")
    private @Nullable Long headerLine;

    @CommandLine.Option(
            names = "--decimal",
            paramLabel = "point|comma",
            description = "What stands before a fraction.")
    private Notation.@Nullable DecimalMark decimalMark;

    @CommandLine.Option(
            names = "--date-order",
            paramLabel = "dmy|mdy",
            description = "How to read 01/02/2025.")
    private Notation.@Nullable DateOrder dateOrder;

    @CommandLine.Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description = "That of a TIMESTAMP_LTZ with no offset, such as UTC or Asia/Tokyo.")
    private @Nullable String zone;

    @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
    @CommandLine.Mixin private Output output = new Output();

    @Override
    public Integer call() throws IOException {
        TablePath path =
                table.contains(".")
                        ? TablePath.parse(table)
                        : new TablePath(CatalogMessages.DEFAULT_DATABASE, table);
        ReadOptions options = readOptions();
        Charset charset = charset();
        Importer.Summary summary;
        try (FlussLiteClient client = bootstrap.connect()) {
            // Before standard input is read, which may take long and cannot be done again.
            Importer importer = new Importer(client, output, path, create, key);
            try (Input input =
                    file.equals("-")
                            ? Input.of("standard input", output.streams().in(), charset)
                            : Input.of(path(), charset)) {
                summary = importer.run(input, options, skipBadRows);
            }
        }
        if (summary.badRows() > 0 && !skipBadRows) {
            output.printIfJson(summary);
            throw FlussLiteException.invalid(
                    "Nothing was imported because of %s. Correct the file, or add --skip-bad-rows.",
                    TextTable.count(summary.badRows(), "bad row"));
        }
        output.print(
                summary,
                () ->
                        "Imported %s into %s%s."
                                .formatted(
                                        TextTable.count(summary.importedRows(), "row"),
                                        path,
                                        summary.badRows() == 0
                                                ? ""
                                                : ", and skipped "
                                                        + TextTable.count(
                                                                summary.badRows(), "bad row")));
        return Exit.DONE;
    }

    private ReadOptions readOptions() {
        if (headerLine != null && headerLine < 1) {
            throw output.wrongUsage("--header-line counts from 1.");
        }
        try {
            return new ReadOptions(
                    Optional.ofNullable(delimiter).map(this::delimiter),
                    headerLine == null ? OptionalLong.empty() : OptionalLong.of(headerLine),
                    Optional.ofNullable(decimalMark),
                    Optional.ofNullable(dateOrder),
                    Optional.ofNullable(zone).map(ZoneId::of),
                    ignoreUnknownColumns);
        } catch (DateTimeException e) {
            throw output.wrongUsage(
                    "'%s' is no time zone. Write one like UTC, +01:00 or Asia/Tokyo.",
                    String.valueOf(zone));
        }
    }

    private char delimiter(String text) {
        if (text.equalsIgnoreCase("tab") || text.equals("\\t")) {
            return '\t';
        } else if (text.length() != 1 || "\"\r\n".contains(text)) {
            throw output.wrongUsage(
                    "--delimiter takes tab, or one character that is no quote or line end.");
        }
        return text.charAt(0);
    }

    private Charset charset() {
        try {
            return Charset.forName(encoding);
        } catch (IllegalArgumentException e) {
            throw output.wrongUsage(
                    "'%s' is no encoding. Write one like windows-1252, shift_jis or utf-16le.",
                    encoding);
        }
    }

    private Path path() {
        try {
            return Path.of(file);
        } catch (InvalidPathException e) {
            throw FlussLiteException.invalid(
                    "This locale cannot spell the name %s. Set LC_ALL=C.UTF-8, or pass the file as standard input.",
                    file);
        }
    }
}
