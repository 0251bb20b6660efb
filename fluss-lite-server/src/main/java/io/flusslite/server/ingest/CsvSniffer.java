package io.flusslite.server.ingest;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.ingest.CsvRecords.Dialect;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the delimiter and the header from the beginning of a file. */
final class CsvSniffer {
    private static final int SAMPLE_ROWS = 100;

    /** Of two that do equally well, the earlier is the less likely to be part of a value. */
    private static final String DELIMITERS = "\t;,|";

    private static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=(.)\"?[,;\\h]*\\R");

    /**
     * @param known how many of the header's names were expected
     * @param regular how many rows have as many fields as the header
     * @param plain whether the first row is the header, and the next and most others fit it. One
     *     bad row must not then hand the file to a delimiter that takes that header for a title.
     */
    private record Guess(
            Dialect dialect, Row header, boolean titled, long known, long regular, boolean plain) {}

    private final String head;
    private final Set<String> expected;
    private final boolean headerIsGiven;
    private final long firstLine;

    private CsvSniffer(String head, List<String> expected, OptionalLong headerLine) {
        this.head = head;
        this.expected = expected.stream().map(ColumnNames::loose).collect(Collectors.toSet());
        headerIsGiven = headerLine.isPresent();
        firstLine = headerLine.orElse(SEP_LINE.matcher(head).lookingAt() ? 2 : 1);
    }

    /** The expected names, which may be none, help to tell the header from a title. */
    static CsvLayout sniff(String head, List<String> expected, ReadOptions options)
            throws IOException {
        Matcher sepLine = SEP_LINE.matcher(head);
        String delimiters =
                options.delimiter()
                        .map(String::valueOf)
                        .orElse(sepLine.lookingAt() ? sepLine.group(1) : DELIMITERS);
        return new CsvSniffer(head, expected, options.headerLine()).choose(delimiters);
    }

    private CsvLayout choose(String delimiters) throws IOException {
        char usual = delimiters.length() == 1 ? delimiters.charAt(0) : ',';
        List<Guess> guesses = new ArrayList<>();
        for (int i = 0; i < delimiters.length(); i++) {
            char delimiter = delimiters.charAt(i);
            guess(delimiter)
                    .filter(guess -> delimiter == usual || guess.header().cells().size() > 1)
                    .ifPresent(guesses::add);
        }
        if (guesses.isEmpty()) {
            records(new Dialect(usual, false)).next(); // Throws if that is for a misplaced quote.
            throw FlussLiteException.invalid("It has no header in or after line %d.", firstLine);
        }
        Guess best =
                Collections.max(
                        guesses,
                        Comparator.comparingLong(Guess::known)
                                .thenComparing(Guess::plain)
                                .thenComparingLong(Guess::regular)
                                .thenComparingInt(guess -> guess.header().cells().size()));
        long line = best.header().line();
        if (!headerIsGiven && best.known() == 0) {
            requireNames(best.header());
        }
        String note =
                "Took line %s as the header, and passed over what is above it. If that is wrong, name the --header-line."
                        .formatted(line);
        return new CsvLayout(
                best.dialect(), best.header(), best.titled() ? List.of(note) : List.of());
    }

    private Optional<Guess> guess(char delimiter) throws IOException {
        Optional<Guess> exact = guess(new Dialect(delimiter, false));
        // Only a header with a space after each delimiter shows that such spaces are not data.
        boolean padded =
                exact.map(guess -> guess.header().cells())
                        .filter(names -> names.size() > 1)
                        .filter(
                                names ->
                                        names.stream()
                                                .skip(1)
                                                .allMatch(
                                                        name ->
                                                                name != null
                                                                        && name.text()
                                                                                .startsWith(" ")))
                        .isPresent();
        return padded ? guess(new Dialect(delimiter, true)) : exact;
    }

    private Optional<Guess> guess(Dialect dialect) throws IOException {
        List<Row> rows = sample(dialect);
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        int index = headerIsGiven ? 0 : findHeader(rows);
        Row header = rows.get(index);
        int fields = header.cells().size();
        long regular =
                rows.stream()
                        .skip(index)
                        .filter(row -> fields > 1 && row.cells().size() == fields)
                        .count();
        boolean plain =
                index == 0
                        && regular > 1
                        && 2 * regular > rows.size()
                        && rows.get(1).cells().size() == fields;
        return Optional.of(new Guess(dialect, header, index > 0, known(header), regular, plain));
    }

    /** The first row that is no title, unless another has more of the expected names. */
    private int findHeader(List<Row> rows) {
        int width = tableWidth(rows);
        int header = 0;
        for (int i = 0; CsvLayout.width(rows.get(i)) < width; i++) {
            boolean blankFollows = rows.get(i + 1).line() > rows.get(i).line() + 1;
            if (blankFollows || (header == i && isTitle(rows.get(i)))) {
                header = i + 1;
            }
        }
        int byShape = header;
        for (int i = 0; i < rows.size(); i++) {
            long known = known(rows.get(i));
            // One expected name further down is more likely a value, unless group names are above.
            boolean belowGroups =
                    i == byShape + 1 && texts(rows.get(byShape)).size() < texts(rows.get(i)).size();
            if (known > known(rows.get(header)) && (i < byShape || known > 1 || belowGroups)) {
                header = i;
            }
        }
        return header;
    }

    /**
     * The greatest width that is more than a slip: a fifth of the rows have it, and two at least.
     */
    private static int tableWidth(List<Row> rows) {
        return rows.stream()
                .collect(Collectors.groupingBy(CsvLayout::width, Collectors.counting()))
                .entrySet()
                .stream()
                .filter(width -> width.getValue() >= Math.max(2, rows.size() / 5))
                .mapToInt(Map.Entry::getKey)
                .max()
                .orElseGet(
                        () ->
                                rows.stream()
                                        .limit(3)
                                        .mapToInt(CsvLayout::width)
                                        .max()
                                        .orElseThrow());
    }

    private static boolean isTitle(Row row) {
        List<String> texts = texts(row);
        return texts.size() == 1 || texts.get(0).startsWith("#") || texts.get(0).endsWith(":");
    }

    private long known(Row row) {
        return texts(row).stream()
                .map(ColumnNames::loose)
                .distinct()
                .filter(expected::contains)
                .count();
    }

    /** A file without a header must not lose its first row. A year may well name a column. */
    private static void requireNames(Row header) {
        for (String name : texts(header)) {
            if ((Numbers.isSimple(name) && !name.matches("(19|20)\\d\\d"))
                    || Moment.read(name, Notation.DateOrder.DMY) != null) {
                throw FlussLiteException.invalid(
                        "Line %d should name the columns, but has the value %s. Add a header, or say where it is with --header-line.",
                        header.line(), TextValues.quote(name));
            }
        }
    }

    private static List<String> texts(Row row) {
        return row.cells().stream()
                .map(cell -> cell == null ? "" : TextValues.strip(cell.text()))
                .filter(text -> !text.isEmpty())
                .toList();
    }

    /** The first rows that are not blank, as far as the dialect can read them. */
    private List<Row> sample(Dialect dialect) throws IOException {
        List<Row> rows = new ArrayList<>();
        CsvRecords records = records(dialect);
        try {
            for (Row row = records.next();
                    row != null && rows.size() < SAMPLE_ROWS;
                    row = records.next()) {
                if (CsvLayout.width(row) > 0) {
                    rows.add(row);
                }
            }
            return rows;
        } catch (FlussLiteException wrongDialectOrCutShort) {
            return rows;
        }
    }

    private CsvRecords records(Dialect dialect) throws IOException {
        return new CsvRecords(new StringReader(head), dialect, firstLine);
    }
}
