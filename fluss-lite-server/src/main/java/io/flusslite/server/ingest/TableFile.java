package io.flusslite.server.ingest;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.zip.ZipException;

/**
 * A file on its way into a table. It is read three times, and never held: {@link #survey} learns
 * its types and spellings, {@link #check} tries every row, and {@link #forEachGoodRow} delivers
 * them.
 */
public final class TableFile {
    /** Enough for the widest header that a table can have. */
    private static final int HEAD_CHARS = 1 << 20;

    private final Input input;
    private final ReadOptions options;
    private final Layout layout;
    private final Survey survey;
    private final List<String> notes = new ArrayList<>();

    private TableFile(Input input, ReadOptions options, Layout layout, List<String> newKey) {
        this.input = input;
        this.options = options;
        this.layout = layout;
        survey = new Survey(layout, options, newKey);
    }

    /**
     * Finds the layout, and reads every row.
     *
     * @param existing the schema of the table, unless one is to be inferred with {@code newKey}
     * @param progress hears how many of the input's bytes have been read, as do the others here
     */
    public static TableFile survey(
            Input input,
            ReadOptions options,
            Optional<Schema> existing,
            List<String> newKey,
            LongConsumer progress) {
        List<String> expected =
                existing.map(schema -> schema.columns().stream().map(Column::name).toList())
                        .orElse(newKey);
        TableFile file =
                new TableFile(
                        input,
                        options,
                        sniff(input, options, expected),
                        existing.isEmpty() ? newKey : List.of());
        file.read(file.survey::add, progress);
        file.notes.addAll(file.layout.notes());
        return file;
    }

    /** For a new table. The key's names need not have the header's case or spaces. */
    public Schema inferSchema() {
        return survey.infer(notes::add);
    }

    /** Throws if the file's columns do not go with the table's, or a value is ambiguous. */
    public RowMapping mapTo(TableInfo table) {
        return new RowMapping(survey, table, options, notes::add);
    }

    public Findings check(RowMapping mapping, Clock clock, LongConsumer progress) {
        TableInfo table = mapping.written().table();
        Findings findings =
                new Findings(
                        new RowCheck(mapping, clock.millis(), clock.getZone()), table.schema());
        read(findings::add, progress);
        findings.tellOfKeys(table.definition(), notes::add);
        return findings;
    }

    public void forEachGoodRow(Findings findings, Consumer<Row> action, LongConsumer progress) {
        read(
                row -> {
                    if (findings.isGood(row)) {
                        action.accept(row);
                    }
                },
                progress);
    }

    /** What the user should know of how it has been read so far. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    private static Layout sniff(Input input, ReadOptions options, List<String> expected) {
        try (Reader text = input.open(bytes -> {})) {
            CharBuffer buffer = CharBuffer.allocate(HEAD_CHARS);
            boolean more = true;
            while (more && buffer.hasRemaining()) {
                more = text.read(buffer) >= 0;
            }
            String head = buffer.flip().toString();
            if (head.isBlank()) {
                throw FlussLiteException.invalid("It is empty.");
            }
            boolean saidToBeCsv =
                    options.delimiter().isPresent() || options.headerLine().isPresent();
            return !saidToBeCsv && JsonLines.recognizes(input.name(), head)
                    ? new JsonLines()
                    : CsvSniffer.sniff(head, expected, options);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private void read(Consumer<Row> rows, LongConsumer progress) {
        try (CheckedReader text = input.open(progress)) {
            layout.read(text, rows);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private static FlussLiteException unreadable(IOException failure) {
        return failure instanceof ZipException || failure instanceof EOFException
                ? FlussLiteException.invalid(
                        "Its gzip data is damaged or cut short. Get the file again.")
                : FlussLiteException.from(failure);
    }
}
