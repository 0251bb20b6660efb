package io.flusslite.common.batch;

import io.flusslite.common.RandomData;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Compression;
import java.util.BitSet;
import java.util.List;

/** Encoded batches with random contents. */
final class RandomBatches {
    private RandomBatches() {}

    static byte[] encode(RandomData data, List<Column> columns, int rows) {
        ColumnVector[] vectors =
                columns.stream()
                        .map(c -> RandomData.vector(c.type(), data.column(c.type(), rows)))
                        .toArray(ColumnVector[]::new);
        long[] kinds = data.random().longs(rows, 0, data.pick(List.of(1, 4))).toArray();
        return new BatchEncoder(0, columns, data.pick(List.of(Compression.values())))
                .encode(new RowBatch(new LongVector(kinds, new BitSet()), vectors));
    }
}
