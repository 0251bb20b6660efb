package io.flusslite.common.type;

import java.util.List;
import java.util.Optional;

/** Which types hold every value of which others. */
public final class Widening {
    /** Within a family, a kind may become a later one. */
    private static final List<List<DataType.Kind>> FAMILIES =
            List.of(
                    List.of(
                            DataType.Kind.TINYINT,
                            DataType.Kind.SMALLINT,
                            DataType.Kind.INT,
                            DataType.Kind.BIGINT),
                    List.of(DataType.Kind.FLOAT, DataType.Kind.DOUBLE),
                    List.of(DataType.Kind.CHAR, DataType.Kind.VARCHAR),
                    List.of(DataType.Kind.BINARY, DataType.Kind.VARBINARY));

    private Widening() {}

    /** Why a column cannot go from one type to another. Empty if it can, or if they are equal. */
    public static Optional<String> obstacle(DataType from, DataType to) {
        if (from.kind() != to.kind()) {
            Optional<List<DataType.Kind>> family =
                    FAMILIES.stream()
                            .filter(
                                    kinds ->
                                            kinds.contains(from.kind())
                                                    && kinds.contains(to.kind()))
                            .findFirst();
            if (family.isEmpty()) {
                return Optional.of("that is another kind of value");
            }
            if (family.get().indexOf(to.kind()) < family.get().indexOf(from.kind())) {
                return Optional.of("that is narrower, so a stored value may not fit");
            }
        }
        if (!from.fields().equals(to.fields())) {
            return Optional.of("the parts of a nested type cannot change");
        }
        if (to.scale() < from.scale()
                || to.precision() - to.scale() < from.precision() - from.scale()) {
            return Optional.of(
                    from.kind() == DataType.Kind.DECIMAL
                            ? "that is narrower, with fewer digits before or after the point"
                            : "that is narrower, so a stored value may not fit");
        }
        return from.nullable() && !to.nullable()
                ? Optional.of("that is narrower, as a stored value may be NULL")
                : Optional.empty();
    }

    /** Whether a value has the same key encoding in both types, of which one is a widening. */
    public static boolean keepsKeys(DataType one, DataType other) {
        return switch (one.kind()) {
            case CHAR, VARCHAR, BINARY, VARBINARY, TIME -> true;
            case DECIMAL ->
                    one.scale() == other.scale()
                            && sameSide(one, other, DataType.MAX_COMPACT_DECIMAL_DIGITS);
            case TIMESTAMP, TIMESTAMP_LTZ ->
                    sameSide(one, other, DataType.MAX_COMPACT_TIMESTAMP_DIGITS);
            default -> one.kind() == other.kind();
        };
    }

    private static boolean sameSide(DataType one, DataType other, int compactDigits) {
        return (one.precision() <= compactDigits) == (other.precision() <= compactDigits);
    }
}
