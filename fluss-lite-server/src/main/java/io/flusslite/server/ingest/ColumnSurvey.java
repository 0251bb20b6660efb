package io.flusslite.server.ingest;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import io.flusslite.server.ingest.Notation.DateOrder;
import io.flusslite.server.ingest.Notation.DecimalMark;
import io.flusslite.server.ingest.Row.Cell;
import io.flusslite.server.ingest.Row.Form;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What all the values of a column say about its type, and about how it spells numbers and dates.
 */
final class ColumnSurvey {
    /** Reads as a number, but is more likely a code, a telephone number or an address. */
    private static final Pattern CODE =
            Pattern.compile(
                    "\\+.*|-?0\\d.*|\\d+[eE]\\d+|\\(\\d+\\)|\\d+-|[\\d ]+ \\d+|\\d+(\\.\\d+){3}");

    private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?(totals?|sum):?");

    private static final Set<DataType.Kind> NUMERIC =
            EnumSet.range(DataType.Kind.TINYINT, DataType.Kind.DECIMAL);

    private enum Shape {
        BOOLEAN,
        NUMBER,
        NOT_FINITE,
        TIME,
        LOCAL_DATE,
        INSTANT,
        TEXT
    }

    private record Sample(long line, String text) {}

    /** Which of two ways of reading the values allow. */
    private static final class Poll {
        final long[] votes = new long[2];
        @Nullable Sample firstOpen;
        @Nullable Sample firstDissent;

        void add(Sample value, @Nullable Object one, @Nullable Object other) {
            if (one == null || other == null) {
                votes[one == null ? 1 : 0]++;
                firstDissent = firstDissent == null && isSplit() ? value : firstDissent;
            } else if (firstOpen == null && !one.equals(other)) {
                firstOpen = value;
            }
        }

        boolean isSplit() {
            return votes[0] > 0 && votes[1] > 0;
        }

        boolean isSettled() {
            return (votes[0] > 0) != (votes[1] > 0);
        }

        <T> T leader(T one, T other) {
            return votes[1] > votes[0] ? other : one;
        }
    }

    private final String name;
    private final ReadOptions options;
    private final Map<Shape, Long> counts = new EnumMap<>(Shape.class);
    private final Map<Shape, Sample> firsts = new EnumMap<>(Shape.class);
    private final Poll marks = new Poll();
    private final Poll orders = new Poll();
    private final NumberRange withPoint = new NumberRange();
    private final NumberRange withComma = new NumberRange();
    private @Nullable Sample firstOpenComma;
    private @Nullable Sample firstOpenUndotted;
    private boolean hasClock;
    private int precision;

    ColumnSurvey(String name, ReadOptions options) {
        this.name = name;
        this.options = options;
    }

    void add(long line, Cell cell) {
        Sample value = new Sample(line, TextValues.strip(cell.text()));
        if (value.text().isEmpty() && cell.form() == Form.UNTYPED) {
            return;
        }
        Shape shape = shape(value, cell.form());
        if (cell.form() == Form.JSON_STRING && (shape == Shape.NUMBER || shape == Shape.BOOLEAN)) {
            shape = Shape.TEXT;
        }
        counts.merge(shape, 1L, Long::sum);
        firsts.putIfAbsent(shape, value);
    }

    /** The mark that its values show, if they are to be numbers. */
    Optional<DecimalMark> markShown(DataType type) {
        return NUMERIC.contains(type.kind()) && marks.isSettled()
                ? Optional.of(mark())
                : Optional.empty();
    }

    /** A type that loses nothing. If a few values make it STRING, a note tells of the first. */
    DataType infer(boolean isKey, Consumer<String> notes) {
        Shape usual = usualShape();
        Poll poll = usual == Shape.NUMBER ? marks : orders;
        Optional<Sample> odd =
                firsts.entrySet().stream()
                        .filter(first -> first.getKey() != usual)
                        .filter(
                                first ->
                                        usual != Shape.NUMBER || first.getKey() != Shape.NOT_FINITE)
                        // A totals row should be a bad row, rather than make its column text.
                        .filter(
                                first ->
                                        !(Objects.equals(counts.get(first.getKey()), 1L)
                                                && TOTAL.matcher(first.getValue().text())
                                                        .matches()))
                        .map(Map.Entry::getValue)
                        .min(Comparator.comparingLong(Sample::line))
                        .or(() -> Optional.ofNullable(poll.firstDissent));
        if (usual == Shape.TEXT || usual == Shape.NOT_FINITE) {
            return DataType.STRING;
        } else if (odd.isPresent()) {
            notes.accept(
                    "Column %s is STRING because of values like %s in line %s."
                            .formatted(
                                    TextValues.quote(name),
                                    TextValues.quote(odd.get().text()),
                                    odd.get().line()));
            return DataType.STRING;
        }
        int digits = Math.max(3, (precision + 2) / 3 * 3);
        NumberRange numbers = mark() == DecimalMark.POINT ? withPoint : withComma;
        return switch (usual) {
            case BOOLEAN -> DataType.BOOLEAN;
            case NUMBER ->
                    isKey && numbers.scalesDiffer()
                            ? DataType.STRING
                            : numbers.type().orElse(DataType.STRING);
            case TIME ->
                    digits > 3
                            ? DataType.STRING
                            : DataType.scalar(DataType.Kind.TIME, precision > 0 ? 3 : 0);
            case LOCAL_DATE ->
                    hasClock ? DataType.scalar(DataType.Kind.TIMESTAMP, digits) : DataType.DATE;
            default -> DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, digits);
        };
    }

    /**
     * How to read it as a type. Throws if a value could be read in two ways. 1.234 is such a value
     * only if something makes a decimal comma likely, and 01.02.2025 is none: the day comes first.
     */
    Notation notation(DataType type, boolean commaIsLikely) {
        switch (type.kind()) {
            case TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL -> {
                Sample open = commaIsLikely || marks.isSplit() ? marks.firstOpen : firstOpenComma;
                if (open != null && !marks.isSettled()) {
                    throw ambiguous(
                            open,
                            "may be %s or %s. Say which with --decimal point or --decimal comma.",
                            Numbers.plain(open.text(), DecimalMark.POINT),
                            Numbers.plain(open.text(), DecimalMark.COMMA));
                }
            }
            case DATE, TIMESTAMP, TIMESTAMP_LTZ -> {
                Sample open = orders.isSplit() ? orders.firstOpen : firstOpenUndotted;
                if (open != null && !orders.isSettled()) {
                    throw ambiguous(
                            open,
                            "may be %s or %s. Say which with --date-order dmy or --date-order mdy.",
                            requireNonNull(Moment.read(open.text(), DateOrder.DMY)).date(),
                            requireNonNull(Moment.read(open.text(), DateOrder.MDY)).date());
                }
            }
            default -> {}
        }
        Sample local = firsts.get(Shape.LOCAL_DATE);
        if (type.kind() == DataType.Kind.TIMESTAMP_LTZ
                && local != null
                && options.zone().isEmpty()) {
            throw ambiguous(
                    local,
                    "has no time zone. Name one, such as --time-zone UTC or --time-zone Europe/Berlin.");
        }
        return new Notation(
                mark(),
                options.dateOrder().orElse(orders.leader(DateOrder.DMY, DateOrder.MDY)),
                options.zone().orElse(null));
    }

    private DecimalMark mark() {
        return options.decimalMark().orElse(marks.leader(DecimalMark.POINT, DecimalMark.COMMA));
    }

    /** Of shapes that are equally frequent, the first declared. */
    private Shape usualShape() {
        return counts.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(Shape.TEXT);
    }

    private Shape shape(Sample value, Form form) {
        String text = value.text();
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            return Shape.BOOLEAN;
        } else if (addNumber(value, form)) {
            boolean usual = Numbers.isSimple(text) && text.charAt(0) > '0';
            return usual || form == Form.JSON_VALUE || !CODE.matcher(text).matches()
                    ? Shape.NUMBER
                    : Shape.TEXT;
        } else if (Numbers.notFinite(text) != null) {
            withPoint.addNotFinite();
            withComma.addNotFinite();
            return Shape.NOT_FINITE;
        }
        return addMoment(value);
    }

    private boolean addNumber(Sample value, Form form) {
        String text = value.text();
        if (form == Form.JSON_VALUE || options.decimalMark().isPresent()) {
            String plain =
                    Numbers.plain(text, form == Form.JSON_VALUE ? DecimalMark.POINT : mark());
            if (plain != null) {
                (mark() == DecimalMark.POINT ? withPoint : withComma).add(plain);
            }
            return plain != null;
        }
        String point = Numbers.plain(text, DecimalMark.POINT);
        String comma = Numbers.plain(text, DecimalMark.COMMA);
        if (point == null && comma == null) {
            return false;
        }
        marks.add(value, point, comma);
        if (point != null) {
            withPoint.add(point);
        }
        if (comma != null) {
            withComma.add(comma);
        }
        if (firstOpenComma == null && point != null && comma != null && text.contains(",")) {
            firstOpenComma = value;
        }
        return true;
    }

    private Shape addMoment(Sample value) {
        Moment moment = Moment.read(value.text(), options.dateOrder().orElse(DateOrder.DMY));
        if (options.dateOrder().isEmpty() && Moment.hasOrder(value.text())) {
            Moment other = Moment.read(value.text(), DateOrder.MDY);
            if (moment != null || other != null) {
                orders.add(value, moment, other);
            }
            boolean open = moment != null && other != null && !moment.equals(other);
            if (open && firstOpenUndotted == null && value.text().lastIndexOf('.', 2) < 0) {
                firstOpenUndotted = value;
            }
            moment = moment == null ? other : moment;
        }
        if (moment == null) {
            return Shape.TEXT;
        }
        hasClock |= moment.time() != null;
        precision = Math.max(precision, moment.precision());
        if (moment.date() == null) {
            return Shape.TIME;
        }
        return moment.offset() == null ? Shape.LOCAL_DATE : Shape.INSTANT;
    }

    private FlussLiteException ambiguous(
            Sample value, String reason, @Nullable Object... readings) {
        return FlussLiteException.invalid(
                "Line %d, column %s: %s %s",
                value.line(),
                TextValues.quote(name),
                TextValues.quote(value.text()),
                reason.formatted(readings));
    }
}
