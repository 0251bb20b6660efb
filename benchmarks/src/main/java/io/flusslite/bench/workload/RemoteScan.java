package io.flusslite.bench.workload;

import io.flusslite.bench.contender.Aim;
import io.flusslite.bench.contender.Contender;
import io.flusslite.bench.contender.Table;
import io.flusslite.bench.data.Checksum;
import io.flusslite.bench.data.DataSet;
import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Patience;
import io.flusslite.bench.race.Workload;
import io.flusslite.common.column.ChangeKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** Two columns of a log table's 5 million rows, all from the remote tier, through the client. */
public final class RemoteScan implements Workload {
    /** In both data sets, the first column of the key and the price. */
    private static final int[] COLUMNS = {0, 5};

    private static final int PADDING_ROWS = 20_000;
    private static final String SEGMENT_SUFFIX = ".log";

    @Override
    public String name() {
        return "remote-scan";
    }

    @Override
    public Aim aim() {
        return Aim.REMOTE;
    }

    @Override
    public <R> Trial prepare(Contender<R> contender, DataSet data) {
        Load<R> load = Load.appends(contender, data);
        Table<R> table = load.createTable();
        load.writeTo(table);
        List<Long> ends = table.endOffsets();

        // Only a segment that has ended is tiered, so rows that are not read must fill the last.
        List<R> rows = load.passes().get(0);
        List<R> padding = rows.subList(0, Math.min(rows.size(), PADDING_ROWS));
        Patience.until(
                "a new segment in every bucket",
                Duration.ZERO,
                () -> {
                    table.write(List.of(padding));
                    return haveReached(table, ends, LongSummaryStatistics::getMax);
                });
        Patience.until(
                "every local log to begin past the rows to read",
                () -> haveReached(table, ends, LongSummaryStatistics::getMin));

        DataSet read = data.project(COLUMNS);
        Checksum expected = Checksum.of(ChangeKind.INSERT, read.rows()).times(load.passes().size());
        return new Loaded(table, read.layout(), expected).clientTrial(ends);
    }

    /** Whether the chosen local segment of each bucket begins at or past that bucket's offset. */
    private static boolean haveReached(
            Table<?> table, List<Long> offsets, ToLongFunction<LongSummaryStatistics> chosen) {
        return IntStream.range(0, offsets.size())
                .allMatch(
                        bucket ->
                                chosen.applyAsLong(segmentStarts(table.logFolder(bucket)))
                                        >= offsets.get(bucket));
    }

    private static LongSummaryStatistics segmentStarts(Path folder) {
        LongSummaryStatistics starts =
                Machine.filesUnder(folder).stream()
                        .map(file -> file.toFile().getName())
                        .filter(name -> name.endsWith(SEGMENT_SUFFIX))
                        .mapToLong(name -> Long.parseLong(name.replace(SEGMENT_SUFFIX, "")))
                        .summaryStatistics();
        if (starts.getCount() == 0) {
            throw new IllegalStateException("There is no segment in " + folder + ".");
        }
        return starts;
    }
}
