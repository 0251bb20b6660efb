package io.flusslite.common.batch;

import io.flusslite.common.column.ByteSink;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.filter.ValueBounds;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The {@link ValueBounds} of some of a batch's columns, as its header's extension holds them.
 *
 * <pre>
 * extension  int8 version | an entry for each column that has bounds
 * entry      int32 column id | int8 flags | with VALUES, key: min | with MAX, key: max
 * key        int8 length | a value's key encoding
 * </pre>
 *
 * Bounds only save work, so what cannot be understood counts as unknown.
 */
final class Statistics {
    /** A batch is at least this many times as large as its statistics. */
    static final int SHARE = 25;

    private static final int VERSION = 1;
    private static final int NULLS = 1;
    private static final int VALUES = 2;
    private static final int MAX = 4;

    private Statistics() {}

    /** The entry of a scalar column, which {@code written} has just written. */
    static byte[] entry(Column column, ColumnVector values, ChunkWriter written) {
        int nulls = values.nulls().cardinality();
        int flags = nulls > 0 ? NULLS : 0;
        List<byte[]> keys = new ArrayList<>();
        if (nulls < values.size()) {
            ColumnVector bounds = Extremes.of(column.type(), values, written);
            RowBatch rows = new RowBatch(new LongVector(), new ColumnVector[] {bounds});
            KeyEncoder encoder = new KeyEncoder(List.of(column), List.of(column.name()));
            for (int row = 0; row < bounds.size(); row++) {
                keys.add(encoder.encode(rows, row));
                flags |= row == 0 ? VALUES : MAX;
            }
        }
        ByteSink entry = new ByteSink();
        entry.writeInt(column.id());
        entry.writeByte(flags);
        for (byte[] key : keys) {
            entry.writeByte(key.length);
            entry.write(key, 0, key.length);
        }
        return entry.toByteArray();
    }

    /** The extension of a batch of some size: the entries that it can afford, the first first. */
    static byte[] extension(List<byte[]> entries, int batchBytes) {
        if (entries.isEmpty()) {
            return new byte[0];
        }
        ByteSink out = new ByteSink();
        out.writeByte(VERSION);
        for (byte[] entry : entries) {
            if (out.size() + entry.length <= batchBytes / SHARE) {
                out.write(entry, 0, entry.length);
            }
        }
        return out.size() == 1 ? new byte[0] : out.toByteArray();
    }

    /** The bounds that a batch's header has for some columns, by their ids. */
    static Map<Integer, ValueBounds> read(Batch header, Set<Integer> columnIds) {
        ByteBuffer in = header.extension();
        if (!in.hasRemaining() || in.get() != VERSION) {
            return Map.of();
        }
        Map<Integer, ValueBounds> bounds = new HashMap<>();
        try {
            while (in.hasRemaining() && bounds.size() < columnIds.size()) {
                int id = in.getInt();
                int flags = in.get();
                byte[] min = (flags & VALUES) == 0 ? new byte[0] : key(in);
                Optional<byte[]> max = (flags & MAX) == 0 ? Optional.empty() : Optional.of(key(in));
                if (columnIds.contains(id)) {
                    bounds.put(
                            id,
                            new ValueBounds((flags & NULLS) != 0, (flags & VALUES) != 0, min, max));
                }
            }
            return bounds;
        } catch (BufferUnderflowException cutShort) {
            return Map.of();
        }
    }

    private static byte[] key(ByteBuffer in) {
        byte[] key = new byte[Byte.toUnsignedInt(in.get())];
        in.get(key);
        return key;
    }
}
