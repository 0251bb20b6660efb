package io.flusslite.server.ingest;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.flusslite.common.type.DataType;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;

/** The narrowest usual type that holds every number of a column exactly. */
final class NumberRange {
    /** Up to this, fractions are taken for amounts, whose sums should be exact too. */
    private static final int MAX_AMOUNT_SCALE = 4;

    private static final int MAX_DECIMAL_DIGITS = 38;

    /** Every number of so few digits comes back from a DOUBLE as it was. */
    private static final int DOUBLE_DIGITS = 15;

    private int wholeDigits;
    private int minScale = Integer.MAX_VALUE;
    private int maxScale;
    private boolean finite = true;
    private boolean fitsDouble = true;
    private boolean fitsLong = true;
    private boolean hasExponent;
    private boolean whole = true;

    /** Takes a number as Java spells it. */
    void add(String plain) {
        BigDecimal number = new BigDecimal(plain);
        int digits = number.precision() - number.scale();
        wholeDigits = Math.max(wholeDigits, digits);
        minScale = Math.min(minScale, Math.max(0, number.scale()));
        maxScale = Math.max(maxScale, number.scale());
        whole = whole && (number.scale() <= 0 || (number.scale() == 1 && plain.endsWith(".0")));
        hasExponent |= !Numbers.isSimple(plain) && plain.toLowerCase(Locale.ROOT).contains("e");
        fitsLong &= digits <= DOUBLE_DIGITS || number.toBigInteger().bitLength() < Long.SIZE;
        if (fitsDouble && (number.precision() > DOUBLE_DIGITS || Math.abs(digits) > 300)) {
            double nearest = Double.parseDouble(plain);
            fitsDouble =
                    Double.isFinite(nearest)
                            && new BigDecimal(
                                                    NumberOutput.toString(
                                                            nearest, /* useFastWriter= */ true))
                                            .compareTo(number)
                                    == 0;
        }
    }

    void addNotFinite() {
        finite = false;
    }

    /** Whether different texts, like 1.1 and 1.10, may be the same number. */
    boolean scalesDiffer() {
        return minScale < maxScale;
    }

    /** Empty if no type holds them all, or they are long strings of digits, which are names. */
    Optional<DataType> type() {
        Optional<DataType> floating = fitsDouble ? Optional.of(DataType.DOUBLE) : Optional.empty();
        int digits = wholeDigits + maxScale;
        if (!finite || digits > MAX_DECIMAL_DIGITS) {
            return finite && maxScale == 0 && !hasExponent ? Optional.empty() : floating;
        } else if (whole && fitsLong) {
            return Optional.of(
                    DataType.BIGINT); // Also 12.0, as pandas writes a column that has gaps.
        } else if (maxScale == 0) {
            return floating.filter(type -> hasExponent);
        } else if (maxScale > MAX_AMOUNT_SCALE && fitsDouble) {
            return floating;
        }
        int compact = DataType.MAX_COMPACT_DECIMAL_DIGITS;
        return Optional.of(
                DataType.decimal(digits <= compact ? compact : MAX_DECIMAL_DIGITS, maxScale));
    }
}
