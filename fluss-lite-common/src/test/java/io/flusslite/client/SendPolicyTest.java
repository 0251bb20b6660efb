package io.flusslite.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.SendPolicy.Moment;
import org.junit.jupiter.api.Test;

class SendPolicyTest {
    private static final long MILLI = 1_000_000;

    /** The clock's origin is arbitrary, so it may overflow at any time. */
    private long now = Long.MAX_VALUE - 30 * MILLI;

    private final SendPolicy policy = new SendPolicy(now);

    @Test
    void aThousandRowsASecondNeverLingerEvenAfterAPause() {
        for (int step = 0; step < 5_000; step++) {
            int rows = step % 500 == 499 ? 100 : 1;
            now += rows * MILLI;
            assertThat(policy.momentAt(now)).isEqualTo(Moment.WHEN_IDLE);
            policy.sealed(rows, now);
        }
    }

    @Test
    void loadIsNoticedFromSmallBatchesAndForgottenWhenItEnds() {
        for (int step = 0; step < 50; step++) {
            policy.sealed(10, now += MILLI / 2);
        }
        for (int step = 0; step < 100; step++) {
            assertThat(policy.momentAt(now)).as("step %d", step).isEqualTo(Moment.AT_TIMEOUT);
            policy.sealed(400, now += 20 * MILLI);
        }

        assertThat(policy.momentAt(now + SendPolicy.WINDOW_NANOS)).isEqualTo(Moment.WHEN_IDLE);
    }
}
