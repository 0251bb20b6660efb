package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableRow;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.server.export.RowPrinter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Streams a table to standard output. */
@Command(
        name = "export",
        description = {
            "Write a table's rows to standard output, in a form that `import` reads back.",
            "A primary-key table comes in key order, and a log table bucket by bucket."
        },
        footer = {
            "fluss-lite export shop.orders > orders.csv",
            "fluss-lite export shop.orders --format jsonl --gzip > orders.jsonl.gz",
            "fluss-lite export shop.customers --spreadsheet-safe > customers.csv"
        },
        exitCodeList = "1:Failed, so the output is incomplete.")
final class ExportCommand implements Runnable {
    private static final int BUFFER_BYTES = 64 << 10;

    enum Format {
        CSV,
        JSONL;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @CommandLine.Parameters(paramLabel = "DATABASE.TABLE", description = "The table.")
    private String name = "";

    @CommandLine.Option(
            names = "--format",
            paramLabel = "csv|jsonl",
            description =
                    "CSV with a header row, or a JSON object on each line. Default: csv, or jsonl with --json")
    private @Nullable Format format;

    @CommandLine.Option(names = "--gzip", description = "Compress the output.")
    private boolean gzip;

    @CommandLine.Option(
            names = "--spreadsheet-safe",
            description =
                    "Put an apostrophe before any text of a CSV that a spreadsheet would run as a formula. Numbers stay as they are.")
    private boolean spreadsheetSafe;

    @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
    @CommandLine.Mixin private Output output = new Output();

    @Override
    public void run() {
        requireFlagsAgree();
        try (FlussLiteClient client = bootstrap.connect()) {
            TableInfo table = Tables.require(client.admin(), name);
            OutputStream buffered = new BufferedOutputStream(output.streams().out(), BUFFER_BYTES);
            OutputStream bytes = gzip ? new GZIPOutputStream(buffered, BUFFER_BYTES) : buffered;
            RowPrinter printer =
                    printer(table.schema().columns(), new OutputStreamWriter(bytes, UTF_8));
            if (table.schema().hasPrimaryKey()) {
                printInKeyOrder(client, table, printer);
            } else {
                printLog(client, table, printer);
            }
            printer.flush();
            // Not after a failure: without its trailer, a gzip file shows that it is incomplete.
            bytes.close();
        } catch (IOException e) {
            throw Output.writeFailed(e);
        }
    }

    private void requireFlagsAgree() {
        if (output.isJson() && format == Format.CSV) {
            throw output.wrongUsage("--json means --format jsonl. Remove one of the two.");
        }
        if (spreadsheetSafe && isJson()) {
            throw output.wrongUsage("--spreadsheet-safe is for CSV only. Remove it.");
        }
        if (gzip && isWatched()) {
            throw output.wrongUsage(
                    "A terminal cannot show gzip. Add > FILE.gz, or remove --gzip.");
        }
    }

    private RowPrinter printer(List<Column> columns, Writer out) throws IOException {
        Writer safe =
                isWatched()
                        ? Printable.writer(out, isJson() ? Printable::json : Printable::lines)
                        : out;
        if (isJson()) {
            return RowPrinter.jsonLines(columns, safe);
        }
        return spreadsheetSafe
                ? RowPrinter.spreadsheetCsv(columns, safe)
                : RowPrinter.csv(columns, safe);
    }

    private void printInKeyOrder(FlussLiteClient client, TableInfo table, RowPrinter printer)
            throws IOException {
        Admin admin = client.admin();
        try (Progress progress =
                        progress(
                                () ->
                                        admin.rowCounts(Tables.buckets(admin, table)).stream()
                                                .mapToLong(Long::longValue)
                                                .sum());
                KeyOrder rows = new KeyOrder(client, table)) {
            long printed = 0;
            for (TableRow row = rows.next(); row != null; row = rows.next()) {
                printer.print(row.batch(), row.index());
                progress.advanceTo(++printed);
            }
        }
    }

    /**
     * Up to where each log ends now. One bucket at a time, so that the order is always the same.
     */
    private void printLog(FlussLiteClient client, TableInfo table, RowPrinter printer)
            throws IOException {
        List<LogBounds> logs = client.admin().logBounds(Tables.buckets(client.admin(), table));
        try (Progress progress =
                        progress(
                                () ->
                                        logs.stream()
                                                .mapToLong(
                                                        log -> log.endOffset() - log.startOffset())
                                                .sum());
                LogRanges ranges = new LogRanges(client, table, progress::note)) {
            long printed = 0;
            for (LogBounds log : logs) {
                ranges.add(LogRanges.Range.of(log));
                while (!ranges.isDone()) {
                    for (LogRanges.Entry entry : ranges.poll()) {
                        printer.print(entry.batch().rows(), entry.row());
                        progress.advanceTo(++printed);
                    }
                }
            }
        }
    }

    /** Among rows on the same screen, a bar would only be in the way. */
    private Progress progress(LongSupplier total) {
        Streams streams = output.streams();
        return streams.isTerminal(Streams.Name.ERR) && !isWatched()
                ? Progress.ofRows(streams, "Exporting", total.getAsLong())
                : Progress.hidden(streams);
    }

    private boolean isJson() {
        return output.isJson() || format == Format.JSONL;
    }

    private boolean isWatched() {
        return output.streams().isTerminal(Streams.Name.OUT);
    }
}
