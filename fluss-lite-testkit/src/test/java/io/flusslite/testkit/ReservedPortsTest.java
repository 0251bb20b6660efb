package io.flusslite.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class ReservedPortsTest {
    @Test
    void portsThatNobodyListensOnYetAreNotReservedTwice() {
        try (ReservedPorts one = ReservedPorts.reserveFrom(0);
                ReservedPorts other = ReservedPorts.reserveFrom(0)) {
            assertThat(other.first()).isNotIn(one.first(), one.second());
            assertThat(other.second()).as("below what the system picks").isLessThan(32_768);
        }
    }

    @Test
    void aPortThatAStrangerListensOnIsPassedOver() throws IOException {
        ServerSocket stranger;
        try (ReservedPorts before = ReservedPorts.reserveFrom(100)) {
            stranger = new ServerSocket(before.second(), 1, InetAddress.getLoopbackAddress());
        }
        try (stranger;
                ReservedPorts after = ReservedPorts.reserveFrom(100)) {
            assertThat(after.second()).isNotEqualTo(stranger.getLocalPort());
        }
    }
}
