package io.flusslite.server;

import io.flusslite.client.TableRow;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The table of these tests, (id INT, word STRING), with rows written as {@code +I[1, oak]}. */
public final class WordTable {
    public static final Schema PLAIN =
            Schema.builder().column("id", DataType.INT).column("word", DataType.STRING).build();
    public static final Schema KEYED =
            Schema.builder()
                    .column("id", DataType.INT)
                    .column("word", DataType.STRING)
                    .primaryKey("id")
                    .build();

    private WordTable() {}

    public static TableInfo info(Schema schema) {
        return info(schema, Map.of());
    }

    public static TableInfo info(Schema schema, Map<String, String> options) {
        return new TableInfo(
                1, new TablePath("db", "words"), TableDefinition.of(schema, options), 1, 0);
    }

    /** A writer's batch. Each row is {@code id=word}, or a bare id for a delete. */
    public static Batch batch(long writerId, long sequence, String... rows) {
        RowBatch batch = new RowBatch(PLAIN.types());
        for (String row : rows) {
            String[] parts = row.split("=", 2);
            JavaValues.append(
                    batch.column(0),
                    DataType.INT,
                    parts[0].equals("null") ? null : Integer.valueOf(parts[0]));
            JavaValues.append(
                    batch.column(1), DataType.STRING, parts.length == 2 ? parts[1] : null);
            batch.finishRow(parts.length == 2 ? ChangeKind.INSERT : ChangeKind.DELETE);
        }
        BatchEncoder encoder = new BatchEncoder(0, PLAIN.columns(), Compression.NONE);
        return Batch.read(ByteBuffer.wrap(encoder.encode(batch, writerId, sequence)));
    }

    public static List<String> rows(List<ByteBuffer> batches) {
        List<String> rows = new ArrayList<>();
        for (ByteBuffer bytes : batches) {
            RowBatch batch =
                    new BatchDecoder(PLAIN.columns()).decode(Batch.read(bytes.duplicate()));
            for (int row = 0; row < batch.size(); row++) {
                rows.add(new TableRow(PLAIN.columns(), batch, row).toString());
            }
        }
        return rows;
    }
}
