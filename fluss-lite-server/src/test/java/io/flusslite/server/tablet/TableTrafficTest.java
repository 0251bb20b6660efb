package io.flusslite.server.tablet;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.server.response.Response;
import org.junit.jupiter.api.Test;

class TableTrafficTest {
    @Test
    void aRateCoversTheLastOneOrTwoIntervals() {
        TableTraffic traffic = new TableTraffic(0);
        traffic.lookedUp(100, Response.of(""));
        assertThat(traffic.perSecond(1).lookups()).isEqualTo(20);

        traffic.sample(5_000);
        assertThat(traffic.perSecond(10_000).lookups()).isEqualTo(10);

        traffic.sample(10_000);
        assertThat(traffic.perSecond(10_000).lookups()).isZero();
        assertThat(traffic.total().lookups()).isEqualTo(100);
    }
}
