package io.flusslite.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** One source over more buckets than one znode could name. */
class ManyBucketsIT extends SourceFixture {
    private static final int BUCKETS = 10_000;

    @Test
    void tenThousandBucketsAreLeasedCheckpointedAndRestored() {
        ModelTable table = logTable(BUCKETS).write(ids(0, 100));
        ReadJob first = read(table).readers(2).start().awaitIds(range(0, 100));
        assertThat(first.checkpoint().readers()).map(List::size).containsExactly(5_000, 5_000);
        Saved saved = first.stop();

        bed.server().kill();
        bed.server().restart();
        assertThat(first.leasedBuckets()).hasSize(BUCKETS).allMatch(held -> held.lag() == 0);
        table.write(ids(100, 200));
        ReadJob second = read(table).readers(4).restoring(saved).start().awaitIds(range(0, 200));

        assertThat(second.checkpoint().readers()).map(List::size).containsOnly(2_500);
        second.awaitThat(() -> assertThat(first.leases()).isEmpty());
        assertThat(second.leasedBuckets()).hasSize(BUCKETS);
    }
}
