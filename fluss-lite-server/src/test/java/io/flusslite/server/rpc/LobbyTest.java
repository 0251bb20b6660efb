package io.flusslite.server.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LobbyTest {
    private final Lobby<String> lobby = new Lobby<>(new ConnectionLimits(4, 2, Duration.ZERO), 3);

    @Test
    void aCrowdOfStrangersPushesOutOnlyItsOwn() throws UnknownHostException {
        lobby.enter("patient", host(1));
        lobby.enter("known", host(2));
        lobby.seatClient("known", host(2), Optional.empty());
        lobby.enter("a", host(2));

        assertThat(lobby.enter("b", host(2))).isEmpty();
        assertThat(lobby.enter("c", host(2))).contains("a");
        lobby.leave("a", host(2));
        assertThat(lobby.enter("d", host(3))).contains("b");
    }

    @Test
    void clientsAreLimitedByAddressByUserAndInAllButLeaveRoomForNodes()
            throws UnknownHostException {
        seat("a", 1, "ann");
        seat("b", 1, "ann");
        assertThatThrownBy(() -> seat("x", 1, "bob"))
                .hasMessageContainingAll(
                        "2 connections from 127.0.0.1", "connections.max-per-address");
        seat("c", 2, "ann");
        assertThatThrownBy(() -> seat("x", 2, "ann"))
                .hasMessageContaining("3 connections of the user ann");
        seat("d", 2, "bob");
        assertThatThrownBy(() -> seat("x", 3, "bob"))
                .hasMessageContaining("4 connections of clients");

        for (int i = 0; i < Lobby.MAX_NODE_CONNECTIONS; i++) {
            lobby.seatNode("node" + i, host(1));
        }
        assertThatThrownBy(() -> lobby.seatNode("x", host(1)))
                .hasMessageContaining("of other nodes");
        lobby.leave("a", host(1));
        seat("x", 1, "ann");
    }

    private void seat(String connection, int host, String user) throws UnknownHostException {
        lobby.seatClient(connection, host(host), Optional.of(user));
    }

    private static InetAddress host(int number) throws UnknownHostException {
        return InetAddress.getByAddress(new byte[] {127, 0, 0, (byte) number});
    }
}
