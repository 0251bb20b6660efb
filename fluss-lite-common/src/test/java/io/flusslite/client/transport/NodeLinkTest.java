package io.flusslite.client.transport;

import static io.flusslite.common.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.transport.ScriptedPeer.Received;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.CatalogMessages.Tables;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class NodeLinkTest {
    private static final Duration LONG = Duration.ofSeconds(30);
    private static final Api<CatalogMessages.ListTables, Tables> API =
            new Api<>(100, CatalogMessages.ListTables.class, Tables.class);
    private static final Tables TABLES = new Tables(List.of("t"));

    @AutoClose private final ScriptedPeer peer = new ScriptedPeer();
    @AutoClose private NodeLink link;

    NodeLinkTest() throws IOException {}

    @Test
    void eachCallIsSentOnceInOrderAndNothingElseIs() throws IOException {
        link = new NodeLink(peer.address(), LONG, LONG, Security.NONE);
        CompletableFuture<?> refused = call("first");
        CompletableFuture<?> lost = call("second");
        peer.accept(Wire.greeting());
        peer.answer(peer.receive(), new Failure(ErrorCode.NOT_LEADER, "Not here."));
        assertRefused(() -> Futures.await(refused), ErrorCode.NOT_LEADER, "Not here.");
        assertThat(peer.receive().message()).contains("second");
        peer.hangUp();
        assertRefused(() -> Futures.await(lost), ErrorCode.UNAVAILABLE, "was lost");

        CompletableFuture<Reply<Tables>> later = call("third");
        peer.accept(Wire.greeting());
        Received request = peer.receive();
        peer.answer(request, TABLES);

        assertThat(request.id()).isZero();
        assertThat(request.message()).contains("third");
        assertThat(Futures.await(later).message()).isEqualTo(TABLES);
    }

    @Test
    void failuresNameNoOptionOfAClient() throws IOException {
        link = new NodeLink(peer.address(), LONG, Duration.ofMillis(100), Security.NONE);
        CompletableFuture<?> stranger = call("db");
        peer.accept("SSH-2.0-OpenSSH".getBytes(UTF_8));
        assertRefused(
                () -> Futures.await(stranger), ErrorCode.INCOMPATIBLE, "'advertised.listeners'");

        CompletableFuture<?> unanswered = call("db");
        peer.accept(Wire.greeting());
        assertThatThrownBy(() -> Futures.await(unanswered))
                .hasMessage(peer.address() + " did not answer within 100 ms.");

        link.close();
        assertRefused(() -> Futures.await(call("db")), ErrorCode.UNAVAILABLE, "link");
    }

    private CompletableFuture<Reply<Tables>> call(String database) {
        return link.exchange(API, new CatalogMessages.ListTables(database));
    }
}
