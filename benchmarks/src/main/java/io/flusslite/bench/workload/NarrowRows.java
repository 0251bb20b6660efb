package io.flusslite.bench.workload;

import io.flusslite.bench.contender.ReplicatedTable;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.NumberType;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Patience;
import io.flusslite.common.column.ChangeKind;
import java.util.List;
import java.util.stream.IntStream;

/** Rows of a key and one number, for drills, whose time goes by keys and buckets, not by bytes. */
final class NarrowRows {
    static final Layout LAYOUT =
            new Layout(
                    List.of(
                            new Layout.NumberColumn("id", NumberType.BIGINT),
                            new Layout.NumberColumn("version", NumberType.BIGINT)),
                    List.of(),
                    1);

    private static final byte[][] NO_TEXTS = {};

    private NarrowRows() {}

    static Row of(int key, int version) {
        return new Row(new long[] {key, version}, NO_TEXTS);
    }

    /** Inserts version 0 of the first keys, and gives what the log must then hold. */
    static Checksum load(ReplicatedTable table, int keys) {
        List<Row> rows = IntStream.range(0, keys).mapToObj(key -> of(key, 0)).toList();
        Patience.join(Patience.begin(() -> table.write(rows)));
        return Checksum.of(ChangeKind.INSERT, rows);
    }
}
