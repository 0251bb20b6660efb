package io.flusslite.bench.data;

import io.flusslite.common.column.ChangeKind;
import java.util.List;

/** A count of rows and the sum of their {@link RowHash}es, so their order does not matter. */
public record Checksum(long rows, long sum) {
    public static final Checksum EMPTY = new Checksum(0, 0);

    public static Checksum of(ChangeKind kind, List<Row> rows) {
        return new Checksum(rows.size(), rows.stream().mapToLong(r -> RowHash.of(kind, r)).sum());
    }

    public Checksum plus(Checksum other) {
        return new Checksum(rows + other.rows, sum + other.sum);
    }

    public Checksum times(int times) {
        return new Checksum(rows * times, sum * times);
    }

    /** Throws unless what was read is what this checksum expects. */
    public void verify(Checksum read) {
        if (!equals(read)) {
            throw new IllegalStateException(
                    "Wrong result: expected %d rows with checksum %x, but read %d with %x."
                            .formatted(rows, sum, read.rows, read.sum));
        }
    }
}
