package io.flusslite.common.type;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The type of a column or of a nested value.
 *
 * @param precision the digits of a decimal, the fractional digits of a time, the length of text or
 *     bytes, and otherwise 0
 * @param fields a row's fields, a collection's element, or a map's key and value
 */
@PublicApi
public record DataType(Kind kind, boolean nullable, int precision, int scale, List<Field> fields) {
    /** The widest decimal whose unscaled value fits a long. */
    @Internal public static final int MAX_COMPACT_DECIMAL_DIGITS = 18;

    /** The finest timestamp that milliseconds alone can hold. */
    @Internal public static final int MAX_COMPACT_TIMESTAMP_DIGITS = 3;

    public static final DataType BOOLEAN = scalar(Kind.BOOLEAN, 0);
    public static final DataType TINYINT = scalar(Kind.TINYINT, 0);
    public static final DataType SMALLINT = scalar(Kind.SMALLINT, 0);
    public static final DataType INT = scalar(Kind.INT, 0);
    public static final DataType BIGINT = scalar(Kind.BIGINT, 0);
    public static final DataType FLOAT = scalar(Kind.FLOAT, 0);
    public static final DataType DOUBLE = scalar(Kind.DOUBLE, 0);
    public static final DataType DATE = scalar(Kind.DATE, 0);
    public static final DataType STRING = scalar(Kind.VARCHAR, Integer.MAX_VALUE);
    public static final DataType BYTES = scalar(Kind.VARBINARY, Integer.MAX_VALUE);

    /** The families of types, named as in Flink SQL. */
    @PublicApi
    public enum Kind {
        BOOLEAN(0, 0),
        TINYINT(0, 0),
        SMALLINT(0, 0),
        INT(0, 0),
        BIGINT(0, 0),
        FLOAT(0, 0),
        DOUBLE(0, 0),
        DECIMAL(1, 38),
        CHAR(1, Integer.MAX_VALUE),
        VARCHAR(1, Integer.MAX_VALUE),
        BINARY(1, Integer.MAX_VALUE),
        VARBINARY(1, Integer.MAX_VALUE),
        DATE(0, 0),
        TIME(0, 9),
        TIMESTAMP(0, 9),
        TIMESTAMP_LTZ(0, 9),
        ARRAY(0, 0),
        MULTISET(0, 0),
        MAP(0, 0),
        ROW(0, 0);

        private final int minPrecision;
        private final int maxPrecision;

        Kind(int minPrecision, int maxPrecision) {
            this.minPrecision = minPrecision;
            this.maxPrecision = maxPrecision;
        }
    }

    /** A part of a nested type. */
    @PublicApi
    public record Field(String name, DataType type, Optional<String> comment) {
        @PublicApi
        public Field {}

        @PublicApi
        public Field(String name, DataType type) {
            this(name, type, Optional.empty());
        }
    }

    public DataType {
        fields = List.copyOf(fields);
        if (precision < kind.minPrecision || precision > kind.maxPrecision) {
            throw FlussLiteException.invalid(
                    "%s(%d) is no type: the number must be from %d to %d.",
                    kind, precision, kind.minPrecision, kind.maxPrecision);
        }
        if (scale < 0 || scale > (kind == Kind.DECIMAL ? precision : 0)) {
            throw FlussLiteException.invalid(
                    "%s(%d) cannot have scale %d.", kind, precision, scale);
        }
        boolean fieldsFit =
                switch (kind) {
                    case ARRAY, MULTISET -> fields.size() == 1;
                    case MAP -> fields.size() == 2;
                    case ROW -> fields.size() <= Limits.MAX_COLUMNS;
                    default -> fields.isEmpty();
                };
        if (!fieldsFit) {
            throw FlussLiteException.invalid("%s cannot have %d fields.", kind, fields.size());
        }
        if (depth(fields) > Limits.MAX_TYPE_DEPTH) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A type is nested more than %d levels deep. Flatten it.",
                    Limits.MAX_TYPE_DEPTH);
        }
    }

    /** A nullable scalar such as {@code VARCHAR(20)} or {@code TIMESTAMP(3)}. */
    public static DataType scalar(Kind kind, int precision) {
        return new DataType(kind, true, precision, 0, List.of());
    }

    public static DataType decimal(int precision, int scale) {
        return new DataType(Kind.DECIMAL, true, precision, scale, List.of());
    }

    public static DataType array(DataType element) {
        return nested(Kind.ARRAY, List.of(new Field("element", element)));
    }

    public static DataType multiset(DataType element) {
        return nested(Kind.MULTISET, List.of(new Field("element", element)));
    }

    public static DataType map(DataType key, DataType value) {
        return nested(Kind.MAP, List.of(new Field("key", key), new Field("value", value)));
    }

    public static DataType row(List<Field> fields) {
        return nested(Kind.ROW, fields);
    }

    public DataType notNull() {
        return new DataType(kind, false, precision, scale, fields);
    }

    public boolean isScalar() {
        return kind != Kind.ROW && fields.isEmpty();
    }

    /** The type of the nested part at {@code index}. */
    public DataType child(int index) {
        return fields.get(index).type();
    }

    /** The type as Flink SQL writes it. */
    @Override
    public String toString() {
        boolean unbounded = precision == Integer.MAX_VALUE;
        String name =
                switch (kind) {
                    case DECIMAL -> "DECIMAL(" + precision + ", " + scale + ")";
                    case VARCHAR -> unbounded ? "STRING" : "VARCHAR(" + precision + ")";
                    case VARBINARY -> unbounded ? "BYTES" : "VARBINARY(" + precision + ")";
                    case CHAR, BINARY, TIME, TIMESTAMP, TIMESTAMP_LTZ ->
                            kind + "(" + precision + ")";
                    case ARRAY, MULTISET, MAP, ROW ->
                            fields.stream()
                                    .map(f -> (kind == Kind.ROW ? f.name() + " " : "") + f.type())
                                    .collect(Collectors.joining(", ", kind + "<", ">"));
                    default -> kind.name();
                };
        return nullable ? name : name + " NOT NULL";
    }

    private static DataType nested(Kind kind, List<Field> fields) {
        return new DataType(kind, true, 0, 0, fields);
    }

    private static int depth(List<Field> fields) {
        return fields.stream().mapToInt(f -> 1 + depth(f.type().fields())).max().orElse(0);
    }
}
