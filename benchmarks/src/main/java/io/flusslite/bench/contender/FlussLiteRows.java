package io.flusslite.bench.contender;

import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.NumberType;
import io.flusslite.bench.data.Row;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import java.util.List;

/** The benchmark's rows and layouts, as fluss-lite has them. */
public final class FlussLiteRows {
    private FlussLiteRows() {}

    public static RowBatch batch(Schema schema, List<Row> rows) {
        RowBatch batch = new RowBatch(schema.types());
        for (Row row : rows) {
            encode(row, batch);
            batch.finishRow(ChangeKind.INSERT);
        }
        return batch;
    }

    static void encode(Row row, RowBatch into) {
        int column = 0;
        for (long number : row.numbers()) {
            ((LongVector) into.column(column++)).append(number);
        }
        for (byte[] text : row.texts()) {
            ((BytesVector) into.column(column++)).append(text);
        }
    }

    public static Schema schema(Layout layout, Table.Kind kind) {
        Schema.Builder schema = Schema.builder();
        for (Layout.NumberColumn column : layout.numbers()) {
            schema.column(column.name(), type(column.type()));
        }
        for (String name : layout.texts()) {
            schema.column(name, DataType.STRING);
        }
        return (kind == Table.Kind.LOG ? schema : schema.primaryKey(layout.key())).build();
    }

    private static DataType type(NumberType type) {
        return switch (type) {
            case BIGINT -> DataType.BIGINT;
            case INT -> DataType.INT;
            case DOUBLE -> DataType.DOUBLE;
            case DECIMAL -> DataType.decimal(NumberType.DECIMAL_DIGITS, NumberType.DECIMAL_SCALE);
            case DATE -> DataType.DATE;
            case TIMESTAMP ->
                    DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, NumberType.TIMESTAMP_DIGITS);
        };
    }
}
