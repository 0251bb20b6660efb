package io.flusslite.common.segment;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.batch.Batch;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ByteRangesTest {
    @Test
    void gapsAreReadOnlyUpToTheirLimit() throws IOException {
        List<Batch.Range> sparse =
                IntStream.range(0, 700)
                        .mapToObj(i -> new Batch.Range(i * ByteRanges.MAX_GAP_BYTES, 1))
                        .toList();
        ByteRanges ranges = new ByteRanges((position, length) -> new byte[length], 1 << 20);

        ranges.load(sparse);

        assertThat(ranges.bytes()).isBetween(1L << 19, (1L << 20) + sparse.size());
        assertThat(sparse).allMatch(range -> ranges.get(range).remaining() == 1);
    }
}
