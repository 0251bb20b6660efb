package io.flusslite.server.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RequestDecoderTest {
    private static final int MB = 1 << 20;

    private final Budget budget = new Budget(8 * MB);
    private final Budget.Share share = budget.newShare("ann");
    private final RequestDecoder decoder = new RequestDecoder(frame -> share.newCharge());

    @BeforeEach
    void greet() {
        assertThat(feed(Wire.greeting())).containsExactly(new RequestDecoder.Greeting(true));
    }

    @Test
    void whenMemoryIsShortABodyIsChargedAsItArrives() {
        budget.newShare("bob").newCharge().tryGrowTo(4 * MB);
        byte[] body = new byte[2 * MB];
        new Random(1).nextBytes(body);

        feed(new Wire(7, 1, 0, body.length).prefix());
        assertThat(share.heldBytes()).isZero();
        feed(Arrays.copyOf(body, 1_000));
        assertThat(share.heldBytes()).isBetween(1_000L, 4_000L);
        RequestDecoder.Request request =
                (RequestDecoder.Request) feed(Arrays.copyOfRange(body, 1_000, body.length)).get(0);

        assertThat(request.payload()).isEqualTo(ByteBuffer.wrap(body));
        request.charge().release();
        assertThat(share.heldBytes()).isZero();
    }

    @Test
    void aBodyThatOutgrowsItsRoomIsPassedOverAndTheNextIsRead() {
        budget.newShare("bob").newCharge().tryGrowTo(5 * MB);
        feed(new Wire(7, 1, 0, 4 * MB).prefix());
        feed(new byte[MB]);

        assertThat(feed(new byte[MB + 1])).isEmpty(); // One byte past the 2 MB that it was given.
        assertThat(share.heldBytes()).isZero();
        assertThat(((RequestDecoder.Refused) feed(new byte[2 * MB - 1]).get(0)).reason().code())
                .isEqualTo(ErrorCode.BUSY);
        assertThat(feed(new Wire(8, 1, 0, 0).prefix()))
                .singleElement()
                .isInstanceOf(RequestDecoder.Request.class);
    }

    @Test
    void anUnfinishedRequestGivesItsMemoryBack() {
        feed(new Wire(7, 1, 0, MB).prefix());
        assertThat(share.heldBytes()).isGreaterThan(MB);

        assertThat(decoder.end()).hasValue(7);
        assertThat(share.heldBytes()).isZero();
    }

    @Test
    void aStallIsAWholeTimeoutOfLooksAtTheSameDebt() {
        StallWatch watch = new StallWatch();
        for (int look = 0; look < 10; look++) {
            assertThat(watch.hasStalled(false, 0)).isFalse();
        }
        for (int look = 0; look < 10 * StallWatch.LOOKS_FOR_TIMEOUT; look++) {
            assertThat(watch.hasStalled(true, look / StallWatch.LOOKS_FOR_TIMEOUT)).isFalse();
        }
        assertThat(watch.hasStalled(true, 9)).isTrue();
    }

    private List<RequestDecoder.Arrival> feed(byte[] bytes) {
        ByteBuf in = Unpooled.wrappedBuffer(bytes);
        List<RequestDecoder.Arrival> arrivals = new ArrayList<>();
        while (in.isReadable()) {
            Optional.ofNullable(decoder.read(in)).ifPresent(arrivals::add);
        }
        return arrivals;
    }
}
