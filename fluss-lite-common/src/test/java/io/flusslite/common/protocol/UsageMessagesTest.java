package io.flusslite.common.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.protocol.UsageMessages.Span;
import java.util.List;
import org.junit.jupiter.api.Test;

class UsageMessagesTest {
    @Test
    void foldingKeepsTheOffsetsAndBytesAndTheNewestSpans() {
        List<Span> spans =
                List.of(
                        new Span(0, 10, 4, 10, 1, 1),
                        new Span(10, 25, 10, 20, 2, 1),
                        new Span(20, 30, 20, 30, 4, 1));

        assertThat(Span.fold(spans, 3)).isEqualTo(spans);
        assertThat(Span.fold(spans, 2)).containsExactly(new Span(0, 25, 4, 20, 3, 2), spans.get(2));
    }
}
