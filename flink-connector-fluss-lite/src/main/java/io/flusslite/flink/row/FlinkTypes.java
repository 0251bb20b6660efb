package io.flusslite.flink.row;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Column;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.DataType.Kind;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BinaryType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.MultisetType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.RowType.RowField;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.RowKind;

/** Translates types both ways, keeping nullability, lengths and the comments of fields. */
public final class FlinkTypes {
    private FlinkTypes() {}

    /** The type of a row that has these columns. */
    public static RowType rowType(List<Column> columns) {
        return new RowType(
                false, columns.stream().map(c -> field(c.name(), c.type(), c.comment())).toList());
    }

    public static LogicalType toFlink(DataType type) {
        int precision = type.precision();
        LogicalType nullable =
                switch (type.kind()) {
                    case BOOLEAN -> new BooleanType();
                    case TINYINT -> new TinyIntType();
                    case SMALLINT -> new SmallIntType();
                    case INT -> new IntType();
                    case BIGINT -> new BigIntType();
                    case FLOAT -> new FloatType();
                    case DOUBLE -> new DoubleType();
                    case DECIMAL -> new DecimalType(precision, type.scale());
                    case CHAR -> new CharType(precision);
                    case VARCHAR -> new VarCharType(precision);
                    case BINARY -> new BinaryType(precision);
                    case VARBINARY -> new VarBinaryType(precision);
                    case DATE -> new DateType();
                    case TIME -> new TimeType(precision);
                    case TIMESTAMP -> new TimestampType(precision);
                    case TIMESTAMP_LTZ -> new LocalZonedTimestampType(precision);
                    case ARRAY -> new ArrayType(toFlink(type.child(0)));
                    case MULTISET -> new MultisetType(toFlink(type.child(0)));
                    case MAP -> new MapType(toFlink(type.child(0)), toFlink(type.child(1)));
                    case ROW ->
                            new RowType(
                                    type.fields().stream()
                                            .map(f -> field(f.name(), f.type(), f.comment()))
                                            .toList());
                };
        return type.nullable() ? nullable : nullable.copy(false);
    }

    /** The stored type, or an error that says what to use instead. */
    public static DataType fromFlink(LogicalType type) {
        DataType nullable =
                switch (type.getTypeRoot()) {
                    case BOOLEAN -> DataType.BOOLEAN;
                    case TINYINT -> DataType.TINYINT;
                    case SMALLINT -> DataType.SMALLINT;
                    case INTEGER -> DataType.INT;
                    case BIGINT -> DataType.BIGINT;
                    case FLOAT -> DataType.FLOAT;
                    case DOUBLE -> DataType.DOUBLE;
                    case DECIMAL ->
                            DataType.decimal(
                                    LogicalTypeChecks.getPrecision(type),
                                    LogicalTypeChecks.getScale(type));
                    case CHAR -> withLength(Kind.CHAR, type);
                    case VARCHAR -> withLength(Kind.VARCHAR, type);
                    case BINARY -> withLength(Kind.BINARY, type);
                    case VARBINARY -> withLength(Kind.VARBINARY, type);
                    case DATE -> DataType.DATE;
                    case TIME_WITHOUT_TIME_ZONE -> withPrecision(Kind.TIME, type);
                    case TIMESTAMP_WITHOUT_TIME_ZONE -> withPrecision(Kind.TIMESTAMP, type);
                    case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> withPrecision(Kind.TIMESTAMP_LTZ, type);
                    case ARRAY -> DataType.array(child(type, 0));
                    case MULTISET -> DataType.multiset(child(type, 0));
                    case MAP -> DataType.map(child(type, 0), child(type, 1));
                    case ROW ->
                            DataType.row(
                                    ((RowType) type)
                                            .getFields().stream().map(FlinkTypes::field).toList());
                    default -> throw unsupported(type);
                };
        return type.isNullable() ? nullable : nullable.notNull();
    }

    public static ChangeKind changeKind(RowKind kind) {
        return switch (kind) {
            case INSERT -> ChangeKind.INSERT;
            case UPDATE_BEFORE -> ChangeKind.UPDATE_BEFORE;
            case UPDATE_AFTER -> ChangeKind.UPDATE_AFTER;
            case DELETE -> ChangeKind.DELETE;
        };
    }

    private static RowField field(String name, DataType type, Optional<String> comment) {
        return new RowField(name, toFlink(type), comment.orElse(null));
    }

    private static DataType.Field field(RowField field) {
        return new DataType.Field(
                field.getName(), fromFlink(field.getType()), field.getDescription());
    }

    private static DataType child(LogicalType type, int index) {
        return fromFlink(type.getChildren().get(index));
    }

    private static DataType withLength(Kind kind, LogicalType type) {
        return DataType.scalar(kind, LogicalTypeChecks.getLength(type));
    }

    private static DataType withPrecision(Kind kind, LogicalType type) {
        return DataType.scalar(kind, LogicalTypeChecks.getPrecision(type));
    }

    private static FlussLiteException unsupported(LogicalType type) {
        String instead =
                switch (type.getTypeRoot()) {
                    case TIMESTAMP_WITH_TIME_ZONE -> "TIMESTAMP_LTZ";
                    case INTERVAL_YEAR_MONTH -> "an INT that counts months";
                    case INTERVAL_DAY_TIME -> "a BIGINT that counts milliseconds";
                    case STRUCTURED_TYPE -> "a ROW with the same fields";
                    case NULL -> "a CAST to the type that the column should have";
                    default -> "a STRING or BYTES that holds the value serialized";
                };
        return FlussLiteException.of(
                ErrorCode.UNSUPPORTED,
                "fluss-lite cannot store type %s. Use %s instead.",
                type.asSummaryString(),
                instead);
    }
}
