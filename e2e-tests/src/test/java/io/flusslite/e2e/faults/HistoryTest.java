package io.flusslite.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.column.ChangeKind;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A record is written as its kind, key and step, as in {@code +Ia0}. The writer has sent a0, b0,
 * a1, b1, a2 and b2, in that order, and all but the last two are acknowledged.
 */
class HistoryTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case                    | log                           | anomalies
            all that is acknowledged  | +Ia0 +Ib0 +Ia1 +Ib1           |
            and more that was sent    | +Ia0 +Ib0 +Ia1 +Ib1 +Ia2      |
            the last is lost          | +Ia0 +Ib0 +Ia1                | LOST
            the first is lost         | +Ib0 +Ia1 +Ib1                | LOST
            a repeat                  | +Ia0 +Ib0 +Ia1 +Ia1 +Ib1      | REPEATED
            two keys change places    | +Ib0 +Ia0 +Ia1 +Ib1           | REORDERED
            two steps change places   | +Ia0 +Ib0 +Ib1 +Ia2 +Ia1      | LOST REORDERED
            a step that was not sent  | +Ia0 +Ib0 +Ia1 +Ib1 +Ia3      | NEVER_WRITTEN
            a key that was not sent   | +Ia0 +Ib0 +Ia1 +Ib1 +Ic0      | NEVER_WRITTEN
            an update                 | +Ia0 +Ib0 +Ua1 +Ib1           | BROKEN_CHANGELOG
            """)
    void aLog(String name, String log, String anomalies) {
        assertThat(check(sent(Writes.toLogTable(2)), log, log)).isEqualTo(kinds(anomalies));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case                    | changelog                               | anomalies
            sound                     | +Ia0 +Ib0 -Ua0 +Ua1 -Ub0 +Ub1           |
            an update is lost         | +Ia0 +Ib0 -Ua0 +Ua1                     | LOST
            an update is repeated     | +Ia0 +Ib0 -Ua0 +Ua1 -Ua1 +Ua1 -Ub0 +Ub1 | REPEATED
            the store forgot a row    | +Ia0 +Ib0 +Ia1 -Ub0 +Ub1                | BROKEN_CHANGELOG
            the store had an old row  | +Ia0 +Ib0 -Ua0 +Ua1 -Ub0 +Ub1 -Ua0 +Ua2 | BROKEN_CHANGELOG
            no first half             | +Ia0 +Ib0 +Ua1 -Ub0 +Ub1                | BROKEN_CHANGELOG
            no second half            | +Ia0 +Ib0 -Ua0 +Ua1 -Ub0 +Ub1 -Ua1      | BROKEN_CHANGELOG
            halves apart              | +Ia0 +Ib0 -Ua0 -Ub0 +Ua1 +Ub1           | BROKEN_CHANGELOG
            a delete for an upsert    | +Ia0 +Ib0 -Ua0 +Ua1 -Ub0 +Ub1 -Da1      | NEVER_WRITTEN
            """)
    void aChangelog(String name, String log, String anomalies) {
        assertThat(check(sent(Writes.toKeyedTable(2)), log, log)).isEqualTo(kinds(anomalies));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case                    | live                     | final                    | anomalies
            the reader was behind     | +Ia0 +Ib0                | +Ia0 +Ib0 +Ia1 +Ib1      |
            a record was cut off      | +Ia0 +Ib0 +Ia1 +Ib1 +Ia2 | +Ia0 +Ib0 +Ia1 +Ib1      | REWRITTEN
            and another put there     | +Ia0 +Ib0 +Ia1 +Ib1 +Ia2 | +Ia0 +Ib0 +Ia1 +Ib1 +Ib2 | REWRITTEN
            only the reader saw it    | +Ia0 +Ia0                | +Ia0 +Ib0 +Ia1 +Ib1      | REPEATED REWRITTEN
            """)
    void whatWasReadLive(String name, String live, String last, String anomalies) {
        assertThat(check(sent(Writes.toLogTable(2)), live, last)).isEqualTo(kinds(anomalies));
    }

    @Test
    void anOffsetThatIsSkippedOrGivenTwice() {
        History history = new History("t", sent(Writes.toLogTable(2)));
        history.readLive(0, 1, parse("+Ia0"));
        history.readLive(0, 1, parse("+Ib0"));

        assertThat(history.anomalies())
                .extracting(Anomaly::kind)
                .containsExactly(Anomaly.Kind.LOST, Anomaly.Kind.REPEATED);
    }

    @Test
    void oneRewrittenRecordOfManyIsFoundAndPlaced() {
        Writes writes = Writes.toLogTable(1);
        History history = new History("t", writes);
        for (long offset = 0; offset < 100_000; offset++) {
            history.readLive(
                    0, offset, new Change(ChangeKind.INSERT, 0, writes.begin(0), 2 * offset));
        }
        for (long offset = 0; offset < 100_000; offset++) {
            history.readFinally(
                    0,
                    offset,
                    new Change(ChangeKind.INSERT, 0, offset, 2 * offset + (offset == 777 ? 1 : 0)));
        }

        assertThat(history.anomalies())
                .singleElement()
                .asString()
                .contains("REWRITTEN", "[768,800)");
    }

    /** Step 16 deletes the row, and -1 stands for none. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case                       | acknowledged | sent | found | anomalies
            before the first write       | 0            | 1    | -1    |
            the acknowledged row         | 3            | 5    | 2     |
            a newer row                  | 3            | 5    | 4     |
            an older row                 | 3            | 5    | 1     | STALE_LOOKUP
            no row                       | 3            | 5    | -1    | STALE_LOOKUP
            a row that was not sent      | 3            | 5    | 5     | NEVER_WRITTEN
            a delete that is under way   | 16           | 17   | -1    |
            a row that is deleted        | 17           | 17   | 15    | STALE_LOOKUP
            no row after it has returned | 18           | 18   | -1    | STALE_LOOKUP
            """)
    void aLookup(String name, long acknowledged, int sent, long found, String anomalies) {
        Writes writes = Writes.toKeyedTable(1);
        IntStream.range(0, sent).forEach(step -> writes.begin(0));
        History history = new History("t", writes);

        history.lookedUp(
                "at node 1",
                0,
                acknowledged,
                found < 0 ? OptionalLong.empty() : OptionalLong.of(found));

        assertThat(kinds(history)).isEqualTo(kinds(anomalies));
    }

    private static Writes sent(Writes writes) {
        for (int key = 0; key < 2; key++) {
            writes.begin(key);
            writes.begin(key);
            writes.acknowledge(key);
            writes.begin(key);
        }
        return writes;
    }

    private static Set<Anomaly.Kind> check(Writes writes, String live, String last) {
        History history = new History("t", writes);
        long offset = 0;
        for (String record : live.split(" ")) {
            history.readLive(0, offset++, parse(record));
        }
        offset = 0;
        for (String record : last.split(" ")) {
            history.readFinally(0, offset++, parse(record));
        }
        history.finish();
        return kinds(history);
    }

    private static Change parse(String record) {
        ChangeKind kind =
                Stream.of(ChangeKind.values())
                        .filter(k -> record.startsWith(k.symbol()))
                        .findFirst()
                        .orElseThrow();
        int key = record.charAt(2) - 'a';
        int step = record.charAt(3) - '0';
        return new Change(kind, key, step, 2L * step + key);
    }

    private static Set<Anomaly.Kind> kinds(History history) {
        return history.anomalies().stream().map(Anomaly::kind).collect(Collectors.toSet());
    }

    private static Set<Anomaly.Kind> kinds(String names) {
        return names == null
                ? Set.of()
                : Stream.of(names.split(" "))
                        .map(Anomaly.Kind::valueOf)
                        .collect(Collectors.toSet());
    }
}
