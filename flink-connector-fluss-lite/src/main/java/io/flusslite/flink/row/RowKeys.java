package io.flusslite.flink.row;

import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** Takes a key from Flink's rows, exactly as the server would. Not thread-safe. */
public final class RowKeys {
    private final RowDataEncoder fields;
    private final KeyEncoder key;
    private final RowBatch scratch;

    /** For the columns named by {@code key}, in rows that have all of the schema's. */
    public RowKeys(Schema schema, List<String> key) {
        this(schema.columns(), schema.select(key));
    }

    /** For the key's {@code columns}, in rows that hold {@code layout}. */
    public RowKeys(List<Column> layout, List<Column> columns) {
        fields = new RowDataEncoder(layout, columns);
        key = new KeyEncoder(columns, columns.stream().map(Column::name).toList());
        scratch = new RowBatch(Column.types(columns));
    }

    /** The key's bytes, one to a character: a value that compares and hashes alike everywhere. */
    public String key(RowData row) {
        return new String(key.encode(load(row), 0), StandardCharsets.ISO_8859_1);
    }

    /** Which of {@code count} equal ranges the key's hash falls in. */
    public int hashRange(RowData row, int count) {
        return key.bucket(load(row), 0, count);
    }

    private RowBatch load(RowData row) {
        scratch.truncate(0);
        fields.encode(row, scratch);
        return scratch;
    }
}
