package io.flusslite.server.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jline.utils.WCWidth;

/** The layout that every command's table has in a terminal. */
final class TextTable {
    private final List<List<String>> lines = new ArrayList<>();

    TextTable(List<String> headings) {
        add(headings);
    }

    /** Takes one cell for each heading. */
    void add(List<String> cells) {
        lines.add(cells.stream().map(Printable::line).toList());
    }

    String format() {
        int[] widths = IntStream.range(0, lines.get(0).size()).map(this::width).toArray();
        return lines.stream().map(line -> pad(line, widths)).collect(Collectors.joining("\n"));
    }

    static String list(List<String> names) {
        return names.isEmpty() ? "-" : String.join(", ", names);
    }

    static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    static String size(long bytes) {
        int unit = Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
        return unit == 0
                ? bytes + " B"
                : String.format(
                        Locale.ROOT,
                        "%.1f %ciB",
                        bytes / Math.pow(1024, unit),
                        "KMGTPE".charAt(unit - 1));
    }

    private int width(int column) {
        return lines.stream().mapToInt(line -> width(line.get(column))).max().orElseThrow();
    }

    /** A Chinese character takes two places, and an accent none. */
    private static int width(String cell) {
        return cell.codePoints().map(WCWidth::wcwidth).sum();
    }

    private static String pad(List<String> cells, int[] widths) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < cells.size(); i++) {
            line.append(cells.get(i)).append(" ".repeat(widths[i] - width(cells.get(i)) + 2));
        }
        return line.toString().stripTrailing();
    }
}
