package io.flusslite.fuzz;

import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.DataType.Kind;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.row.RowDataView;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/** Makes valid batches, and reads decoded ones in every way that users do. */
final class Rows {
    static final DataType WIDE_DECIMAL = DataType.decimal(30, 4);
    static final DataType FINE_TIMESTAMP = DataType.scalar(Kind.TIMESTAMP, 9);

    /** One for each way in which a value is held or read. */
    static final List<DataType> TYPES =
            List.of(
                    DataType.BOOLEAN,
                    DataType.TINYINT,
                    DataType.SMALLINT,
                    DataType.INT,
                    DataType.BIGINT,
                    DataType.FLOAT,
                    DataType.DOUBLE,
                    DataType.decimal(9, 2),
                    WIDE_DECIMAL,
                    DataType.scalar(Kind.CHAR, 40),
                    DataType.STRING,
                    DataType.scalar(Kind.BINARY, 40),
                    DataType.DATE,
                    DataType.scalar(Kind.TIME, 3),
                    DataType.scalar(Kind.TIMESTAMP, 3),
                    FINE_TIMESTAMP,
                    DataType.scalar(Kind.TIMESTAMP_LTZ, 6),
                    DataType.array(DataType.array(DataType.DATE)),
                    DataType.multiset(DataType.STRING),
                    DataType.map(DataType.INT, FINE_TIMESTAMP),
                    DataType.row(
                            List.of(
                                    new DataType.Field("a", WIDE_DECIMAL),
                                    new DataType.Field("b", DataType.array(DataType.STRING)))));

    /** Beyond this only the first values would be new, and all would be slow. */
    static final int MAX_READ_BYTES = 64 << 10;

    private Rows() {}

    /** Columns c0, c1 and so on. */
    static Schema.Builder columns(DataType... types) {
        Schema.Builder schema = Schema.builder();
        for (int i = 0; i < types.length; i++) {
            schema.column("c" + i, types[i]);
        }
        return schema;
    }

    /** Rows with so many distinct values and some NULLs; with a primary key, of every kind. */
    static byte[] batch(Schema schema, int count, int distinct, Compression compression) {
        RowBatch rows = new RowBatch(schema.types());
        for (int row = 0; row < count; row++) {
            for (int i = 0; i < rows.columnCount(); i++) {
                DataType type = schema.types().get(i);
                JavaValues.append(
                        rows.column(i),
                        type,
                        type.nullable() && row % 7 == 3 ? null : value(type, row % distinct));
            }
            rows.finishRow(schema.hasPrimaryKey() ? ChangeKind.ofCode(row % 4) : ChangeKind.INSERT);
        }
        return BatchEncoder.forLog(schema, compression).encode(rows, 1, count);
    }

    static Object value(DataType type, int n) {
        return switch (type.kind()) {
            case BOOLEAN -> n % 2 == 0;
            case TINYINT, SMALLINT -> n % 9;
            case INT -> 1_000 * n;
            case BIGINT -> n * 0x9E3779B97F4A7C15L;
            case FLOAT -> n - 1.5f;
            case DOUBLE -> n - 1.5;
            case DECIMAL -> BigDecimal.valueOf(n * 997L - 1_000, type.scale());
            case CHAR -> "é" + n * 7_919;
            case VARCHAR -> "the same long beginning " + n;
            case BINARY, VARBINARY -> new byte[] {0, (byte) n, -1};
            case DATE -> LocalDate.ofEpochDay(n);
            case TIME -> LocalTime.ofSecondOfDay(n);
            case TIMESTAMP -> LocalDateTime.ofEpochSecond(n, n * 1_001, ZoneOffset.UTC);
            case TIMESTAMP_LTZ -> Instant.ofEpochSecond(n, n * 1_001);
            case ARRAY -> Collections.nCopies(n % 3, value(type.child(0), n));
            case MULTISET -> Map.of(value(type.child(0), n), n + 1);
            case MAP -> Map.of(value(type.child(0), n), value(type.child(1), n));
            case ROW -> type.fields().stream().map(field -> value(field.type(), n)).toList();
        };
    }

    /** Reads every value as a Java object, as Flink does, and if it is scalar as a key. */
    static void read(RowBatch rows, List<Column> columns) {
        if (rows.memoryBytes() > MAX_READ_BYTES) {
            return;
        }
        List<DataType> types = Column.types(columns);
        RowType type = FlinkTypes.rowType(columns);
        RowDataView view = new RowDataView(rows, type);
        RowDataSerializer flink = new RowDataSerializer(type);
        KeyEncoder keys =
                new KeyEncoder(
                        columns,
                        columns.stream()
                                .filter(c -> c.type().isScalar())
                                .map(Column::name)
                                .toList());
        for (int row = 0; row < rows.size(); row++) {
            JavaValues.row(rows, types, row);
            flink.toBinaryRow(view.moveTo(row));
            keys.encode(rows, row);
        }
    }
}
