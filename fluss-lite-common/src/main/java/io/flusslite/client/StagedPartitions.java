package io.flusslite.client;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.PartitionValues;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers the partitions of a batch's rows as they arrive. A run of equal values costs little. */
final class StagedPartitions {
    private final List<Column> layout;
    private final int[] positions;
    private final KeyEncoder key;
    private final Map<ByteBuffer, Integer> numbers = new HashMap<>();
    private final Map<List<String>, Integer> numbersByValues = new HashMap<>();
    private final List<List<String>> values = new ArrayList<>();
    private int[] numberOfRow = new int[1];

    StagedPartitions(List<Column> layout, List<String> partitionKey) {
        this.layout = layout;
        List<String> names = layout.stream().map(Column::name).toList();
        positions = partitionKey.stream().mapToInt(names::indexOf).toArray();
        key = new KeyEncoder(layout, partitionKey);
    }

    int count() {
        return values.size();
    }

    /** The values of each partition, by its number. */
    List<List<String>> values() {
        return values;
    }

    int of(int row) {
        return numberOfRow[row];
    }

    /** Takes note of the next row, or throws for a value that no partition can have. */
    void note(RowBatch batch, int row) {
        if (row == numberOfRow.length) {
            numberOfRow = Arrays.copyOf(numberOfRow, 2 * row);
        }
        numberOfRow[row] =
                row > 0 && continuesRun(batch, row) ? numberOfRow[row - 1] : numberFor(batch, row);
    }

    /**
     * The values of a row's partition, noted or not, as the server names it. Two names for one
     * partition would each number their rows from 1, and the server would drop rows as repeats.
     */
    List<String> format(RowBatch batch, int row) {
        String[] texts = new String[positions.length];
        for (int i = 0; i < texts.length; i++) {
            int position = positions[i];
            Column column = layout.get(position);
            texts[i] =
                    PartitionValues.canonical(
                            column, PartitionValues.format(column, batch.column(position), row));
        }
        return List.of(texts);
    }

    void clear() {
        numbers.clear();
        numbersByValues.clear();
        values.clear();
    }

    private int numberFor(RowBatch batch, int row) {
        ByteBuffer encoded = ByteBuffer.wrap(key.encode(batch, row));
        // A NULL encodes to nothing and so could pass for another partition. format() refuses it.
        Integer known = hasNull(batch, row) ? null : numbers.get(encoded);
        if (known != null) {
            return known;
        }
        List<String> partition = format(batch, row);
        int number = numbersByValues.computeIfAbsent(partition, first -> values.size());
        if (number == values.size()) {
            values.add(partition);
        }
        numbers.put(encoded, number);
        return number;
    }

    private boolean hasNull(RowBatch batch, int row) {
        for (int position : positions) {
            if (batch.column(position).isNull(row)) {
                return true;
            }
        }
        return false;
    }

    private boolean continuesRun(RowBatch batch, int row) {
        for (int position : positions) {
            ColumnVector column = batch.column(position);
            if (column.isNull(row) || !equalsPrevious(column, row)) {
                return false;
            }
        }
        return true;
    }

    private static boolean equalsPrevious(ColumnVector scalars, int row) {
        if (scalars instanceof LongVector longs) {
            return longs.get(row) == longs.get(row - 1);
        }
        if (scalars instanceof BytesVector bytes) {
            byte[] data = bytes.data();
            int start = bytes.start(row);
            return Arrays.equals(
                    data, bytes.start(row - 1), start, data, start, bytes.start(row + 1));
        }
        StructVector timestamp = (StructVector) scalars;
        return equalsPrevious(timestamp.child(0), row) && equalsPrevious(timestamp.child(1), row);
    }
}
