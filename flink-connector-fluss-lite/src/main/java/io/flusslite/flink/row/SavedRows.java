package io.flusslite.flink.row;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/**
 * Keeps a table's rows in Flink's state, so that a savepoint restores after the table's columns
 * have changed. Flink's own serializer would refuse any other row type. Not thread-safe.
 *
 * <pre>int8 version | int64 table id | int32 schema id | the row in Flink's binary form</pre>
 */
public final class SavedRows {
    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = 1 + Long.BYTES + Integer.BYTES;

    private final TableInfo table;
    private final RowType type;
    private final RowDataSerializer serializer;

    public SavedRows(TableInfo table) {
        this.table = table;
        type = FlinkTypes.rowType(table.schema().columns());
        serializer = new RowDataSerializer(type);
    }

    /** A copy that owns its bytes, and compares by them. */
    public BinaryRowData copy(RowData row) {
        return serializer.toBinaryRow(row).copy();
    }

    public byte[] save(RowData row) {
        BinaryRowData binary = serializer.toBinaryRow(row);
        byte[] saved = new byte[HEADER_BYTES + binary.getSizeInBytes()];
        ByteBuffer.wrap(saved).put(VERSION).putLong(table.id()).putInt(table.schema().id());
        BinarySegmentUtils.copyToBytes(
                binary.getSegments(),
                binary.getOffset(),
                saved,
                HEADER_BYTES,
                binary.getSizeInBytes());
        return saved;
    }

    /**
     * The row under the present columns. One that was saved for another table says nothing of this
     * one.
     */
    public Optional<RowData> load(byte[] saved) {
        ByteBuffer header = ByteBuffer.wrap(saved);
        Json.requireVersion(header.get(), VERSION, "A fluss-lite sink's saved row");
        if (header.getLong() != table.id()) {
            return Optional.empty();
        }
        int schemaId = header.getInt();
        boolean current = schemaId == table.schema().id();
        Schema written = current ? table.schema() : table.definition().writerSchema(schemaId);
        BinaryRowData row = new BinaryRowData(written.columns().size());
        row.pointTo(MemorySegmentFactory.wrap(saved), HEADER_BYTES, saved.length - HEADER_BYTES);
        return Optional.of(current ? row.copy() : convert(row, written));
    }

    /** By way of a batch, so that it changes exactly as the table's own rows do. */
    private RowData convert(RowData row, Schema written) {
        RowBatch old = new RowBatch(written.types());
        new RowDataEncoder(written.columns()).encode(row, old);
        old.finishRow(FlinkTypes.changeKind(row.getRowKind()));
        byte[] batch =
                new BatchEncoder(written.id(), written.columns(), Compression.NONE).encode(old);
        RowBatch converted =
                new BatchDecoder(table.definition(), table.schema().columns())
                        .decode(Batch.read(ByteBuffer.wrap(batch)));
        return copy(new RowDataView(converted, type).moveTo(0));
    }
}
