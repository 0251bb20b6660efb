package io.flusslite.client.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class InquiryTest {
    private static final ServerAddress A = new ServerAddress("a", 1);
    private static final ServerAddress B = new ServerAddress("b", 1);
    private static final ServerAddress C = new ServerAddress("c", 1);

    private final Inquiry inquiry = new Inquiry(0);

    @Test
    void questionsGoRoundAndPassOverANodeThatOwesAnAnswer() {
        assertThat(ask(4, Set.of())).isEqualTo("abca");
        inquiry.onAsked(B, 0);
        assertThat(ask(4, Set.of())).isEqualTo("caca");

        inquiry.onAsked(A, 0);
        inquiry.onAsked(C, 0);
        assertThat(inquiry.next(List.of(A, B, C), Set.of())).isEmpty();
    }

    @Test
    void aNodeThatIsLateIsAskedLast() {
        assertThat(ask(6, Set.of(A))).isEqualTo("bcabca");
    }

    @Test
    void questionsKeepTheirDistance() {
        assertThat(inquiry.delayMillis(0)).isZero();
        inquiry.onAsked(A, 100);

        assertThat(inquiry.delayMillis(110)).isEqualTo(Inquiry.GAP_MILLIS - 10);
        assertThat(inquiry.isRefreshDue(99 + Inquiry.REFRESH_MILLIS)).isFalse();
        assertThat(inquiry.isRefreshDue(100 + Inquiry.REFRESH_MILLIS)).isTrue();
    }

    @Test
    void onlyANodeThatOwesAnAnswerAndSaysNothingIsSilent() {
        inquiry.onAsked(A, 0);
        inquiry.onAsked(B, 0);
        inquiry.onHeard(B, 1);
        inquiry.onHeard(C, 0);

        assertThat(inquiry.silent(Inquiry.SILENCE_MILLIS)).containsExactly(A);
    }

    /** The hosts that are asked, each of which answers. */
    private String ask(int count, Set<ServerAddress> late) {
        StringBuilder asked = new StringBuilder();
        while (asked.length() < count) {
            ServerAddress next = inquiry.next(List.of(A, B, C), late).orElseThrow();
            inquiry.onAsked(next, 0);
            inquiry.onEnded(next);
            asked.append(next.host());
        }
        return asked.toString();
    }
}
