package io.flusslite.e2e.source;

import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.source.Probe.Step;
import io.flusslite.flink.source.OffsetsInitializer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a read starts and stops, also where there is nothing to read. */
class StartupIT extends SourceFixture {
    @ParameterizedTest(name = "{1} of a {0} table")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            keyed | full      | +I a/1#2, +I a/2#3, +I a/3#4
            keyed | earliest  | +I a/1#1, -U a/1#1, +U a/1#2, +I a/2#3, +I a/3#4
            keyed | timestamp | -U a/1#1, +U a/1#2, +I a/2#3, +I a/3#4
            keyed | latest    | +I a/3#4
            log   | full      | +I a/1#1, +I a/1#2, +I a/2#3, +I a/3#4
            log   | earliest  | +I a/1#1, +I a/1#2, +I a/2#3, +I a/3#4
            log   | timestamp | +I a/1#2, +I a/2#3, +I a/3#4
            log   | latest    | +I a/3#4
            """)
    void eachModeStartsInItsPlaceBoundedOrNot(String kind, String mode, String changes) {
        ModelTable table = (kind.equals("log") ? logTable(1) : keyedTable(1)).write(1);
        long between = aLaterMillisecond();
        table.write(1, 2);
        if (kind.equals("keyed")) {
            table.awaitSnapshots();
        }
        Read read = read(table).option("scan.startup.mode", mode);
        if (mode.equals("timestamp")) {
            read.option("scan.startup.timestamp", Long.toString(between));
        }
        List<String> expected = List.of(changes.split(", "));

        ReadJob endless = read.start().awaitSeen(1, Step.ADD_SPLITS);
        ReadJob bounded = read.bounded().start().finish();
        table.write(3);

        endless.awaitThat(() -> assertThat(endless.output()).isEqualTo(expected));
        assertThat(bounded.output()).isEqualTo(expected.subList(0, expected.size() - 1));
    }

    @Test
    void aTimestampAfterEveryRowStartsAtTheEndOfEachBucket() {
        ModelTable table = logTable(3).write(1);
        ReadJob job = read(table).from(OffsetsInitializer.timestamp(aLaterMillisecond())).start();
        job.awaitSeen(1, Step.ADD_SPLITS);

        table.write(ids(2, 20));

        job.awaitIds(range(2, 20));
    }

    @Test
    void earliestIsTheFirstRecordThatIsRetained() {
        ModelTable table = logTable(1, SHORT_TTL).write(1, 2);
        table.awaitExpiry();
        ReadJob job = read(table).from(OffsetsInitializer.earliest()).start();
        job.awaitSeen(1, Step.ADD_SPLITS);

        table.write(3);

        assertThat(job.awaitIds(3).metric("lostRecords")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"log", "keyed"})
    void aBoundedReadEndsOnEmptyBuckets(String kind) {
        ModelTable table = kind.equals("log") ? logTable(3) : keyedTable(3);
        assertThat(read(table).bounded().start().finish().output()).isEmpty();

        read(table.write(1)).bounded().start().finish().awaitIds(1);
    }

    @Test
    void aBoundedReadEndsOnATableWithoutPartitions() {
        assertThat(read(partitionedKeyedTable()).bounded().start().finish().output()).isEmpty();
    }

    @Test
    void aBoundedReadOfALogLeavesOutWhatIsWrittenAfterItsStart() {
        ModelTable table = logTable(2).write(ids(0, 20));
        ReadJob job = read(table).bounded().startHeld().emit(1);

        table.write(ids(20, 40));

        job.finish().awaitIds(range(0, 20));
    }

    @Test
    void aBoundedReadHasTheChangesSinceTheLastSnapshot() {
        ModelTable table = keyedTable(1).write(1, 3, 5).awaitSnapshots().delete(1).write(2, 4, 6);

        read(table).bounded().start().finish().awaitIds(2, 3, 4, 5, 6).awaitRows(table.rows());
    }

    /** A time after every write so far, and before every later one. */
    private static long aLaterMillisecond() {
        long millis = System.currentTimeMillis() + 1;
        eventually().until(() -> System.currentTimeMillis() > millis);
        return millis;
    }
}
