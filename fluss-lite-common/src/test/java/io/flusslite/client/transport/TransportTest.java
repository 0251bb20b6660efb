package io.flusslite.client.transport;

import static io.flusslite.common.Refusals.assertInvalid;
import static io.flusslite.common.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.flusslite.client.transport.ScriptedPeer.Received;
import io.flusslite.common.RandomData;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.CatalogMessages.Tables;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.Wire;
import io.flusslite.common.table.BucketId;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransportTest {
    private static final Duration SHORT = Duration.ofMillis(500);
    private static final Duration LONG = Duration.ofSeconds(30);
    private static final Timeouts PATIENT = new Timeouts(LONG, LONG, LONG);
    private static final Failure BUSY = new Failure(ErrorCode.BUSY, "Too much to do.");
    private static final Tables TABLES = new Tables(List.of("t"));

    @AutoClose private final ScriptedPeer peer = new ScriptedPeer();

    /** Holds a port without listening, so that connections to it are refused. */
    @AutoClose private final Socket deaf = new Socket();

    @AutoClose private Transport transport;

    TransportTest() throws IOException {
        deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    @Test
    void answersFindTheirCallsInAnyOrder() throws IOException {
        CompletableFuture<Tables> first = connect(PATIENT);
        CompletableFuture<Tables> second = list("second");
        Received firstRequest = peer.receive();

        peer.answer(peer.receive(), TABLES);
        assertThat(Futures.await(second)).isEqualTo(TABLES);
        peer.answer(firstRequest, new Failure(ErrorCode.DATABASE_NOT_FOUND, "No such."));
        assertRefused(() -> Futures.await(first), ErrorCode.DATABASE_NOT_FOUND, "No such.");
    }

    @Test
    void aCallIsRepeatedAfterBusyAHangUpAndSilence() throws IOException {
        CompletableFuture<Tables> call = connect(new Timeouts(LONG, Duration.ofSeconds(2), LONG));

        peer.answer(peer.receive(), BUSY);
        peer.receive();
        peer.hangUp();
        peer.accept(Wire.greeting());
        peer.receive();
        peer.accept(Wire.greeting());
        peer.answer(peer.receive(), TABLES);

        assertThat(Futures.await(call)).isEqualTo(TABLES);
    }

    @Test
    void oneBusyBucketRepeatsTheRequestWithItsPayload() throws IOException {
        connect(PATIENT);
        peer.receive();
        CompletableFuture<?> write = write(List.of(new byte[] {1}, new byte[] {2, 3}));
        DataMessages.BucketFailure busy =
                new DataMessages.BucketFailure(new BucketId(1, 0, 0), BUSY);

        peer.answer(peer.receive(), new DataMessages.Written(List.of(busy)));

        assertThat(peer.receive().payload()).containsExactly(1, 2, 3);
        assertThat(write).isNotDone();
    }

    @Test
    void retriesEndAtTheRetryTimeout() throws IOException {
        CompletableFuture<Tables> call = connect(new Timeouts(LONG, LONG, SHORT));
        peer.receive();
        peer.close();

        assertRefused(() -> Futures.await(call), ErrorCode.UNAVAILABLE, "'client.retry-timeout'");
    }

    @Test
    void aLongPollMayOutlastTheRequestTimeout() throws IOException {
        transport =
                new Transport(
                        List.of(peer.address()),
                        new Timeouts(LONG, SHORT.multipliedBy(2), Duration.ZERO),
                        Security.NONE);
        CompletableFuture<?> fetch =
                transport.call(
                        Api.FETCH,
                        new DataMessages.Fetch(
                                List.of(),
                                Optional.empty(),
                                Optional.empty(),
                                0,
                                1,
                                1,
                                60_000,
                                false));
        peer.accept(Wire.greeting());

        await().during(SHORT.multipliedBy(3)).until(() -> !fetch.isDone());
        assertRefused(
                () -> Futures.await(list("unanswered")),
                ErrorCode.UNAVAILABLE,
                "did not answer within 1000 ms");
    }

    @Test
    void aCancelledCallIsNotRepeated() throws IOException {
        CompletableFuture<Tables> cancelled = connect(PATIENT);
        Received request = peer.receive();
        cancelled.cancel(false);
        peer.answer(request, BUSY);

        list("later");
        for (int attempt = 0; attempt < 3; attempt++) {
            request = peer.receive();
            assertThat(request.message()).contains("later");
            peer.answer(request, BUSY);
        }
    }

    @Test
    void anInterruptedCallerLeavesTheConnectionWhole() throws IOException {
        CompletableFuture<Tables> other = connect(PATIENT);
        Received otherRequest = peer.receive();

        Thread.currentThread().interrupt();
        assertRefused(() -> Futures.await(list("mine")), ErrorCode.UNAVAILABLE, "Interrupted");
        assertThat(Thread.interrupted()).isTrue();

        peer.answer(otherRequest, TABLES);
        assertThat(Futures.await(other)).isEqualTo(TABLES);
    }

    @Test
    void aPeerThatStopsReadingBlocksNeitherCallersNorClose() throws IOException {
        connect(PATIENT);
        peer.receive();
        byte[] piece = new byte[4_000];

        List<CompletableFuture<?>> writes = RandomData.times(10_000, () -> write(List.of(piece)));
        assertThat(writes).noneMatch(Future::isDone);
        transport.close();

        assertThat(writes).allMatch(CompletableFuture::isCompletedExceptionally);
        assertInvalid(() -> Futures.await(list("after")), "The client is closed");
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("fluss-lite-client"));
    }

    @Test
    void aRequestOverTheFrameLimitFailsAlone() throws IOException {
        CompletableFuture<Tables> other = connect(PATIENT);

        assertRefused(
                () -> Futures.await(write(Collections.nCopies(97, new byte[1 << 20]))),
                ErrorCode.LIMIT_EXCEEDED,
                "Send less");
        peer.answer(peer.receive(), TABLES);
        assertThat(Futures.await(other)).isEqualTo(TABLES);
    }

    @Test
    void addressesAreTriedInTurn() throws IOException {
        transport = new Transport(List.of(deafAddress(), peer.address()), PATIENT, Security.NONE);
        CompletableFuture<Tables> call = list("db");
        peer.accept(Wire.greeting());
        peer.answer(peer.receive(), TABLES);

        assertThat(Futures.await(call)).isEqualTo(TABLES);
    }

    @Test
    void aServerThatWasNeverReachedIsGivenUpWithWhatWentWrongAtEachAddress() {
        transport =
                new Transport(
                        List.of(deafAddress(), peer.address()),
                        new Timeouts(SHORT, LONG, LONG),
                        Security.NONE);

        assertRefused(
                () -> Futures.await(list("db")),
                ErrorCode.UNAVAILABLE,
                deafAddress() + " refused the connection",
                peer.address() + " accepted the connection but stayed silent",
                "bin/fluss-lite server");
    }

    @ParameterizedTest
    @CsvSource({"HTTP/1.1 400 Bad Request, speaks HTTP", "SSH-2.0-OpenSSH, does not speak"})
    void anotherProtocolIsRefusedAtOnce(String greeting, String words) throws IOException {
        transport = new Transport(List.of(peer.address()), PATIENT, Security.NONE);
        CompletableFuture<Tables> call = list("db");
        peer.accept(greeting.getBytes(UTF_8));

        assertRefused(
                () -> Futures.await(call), ErrorCode.INCOMPATIBLE, peer.address() + " " + words);
    }

    @Test
    void bytesThatAreNoFrameFailTheCall() throws IOException {
        CompletableFuture<Tables> call = connect(PATIENT);
        peer.receive();
        peer.write("this is not a frame at all".getBytes(UTF_8));

        assertRefused(() -> Futures.await(call), ErrorCode.CORRUPT, "not the fluss-lite protocol");
    }

    /** Starts a first call, and lets its connection in. */
    private CompletableFuture<Tables> connect(Timeouts timeouts) throws IOException {
        transport = new Transport(List.of(peer.address()), timeouts, Security.NONE);
        CompletableFuture<Tables> call = list("first");
        peer.accept(Wire.greeting());
        return call;
    }

    private CompletableFuture<Tables> list(String database) {
        return transport.call(Api.LIST_TABLES, new CatalogMessages.ListTables(database));
    }

    private CompletableFuture<?> write(List<byte[]> payload) {
        return transport.exchange(Api.WRITE, new DataMessages.Write(List.of()), payload);
    }

    private ServerAddress deafAddress() {
        return new ServerAddress(deaf.getLocalAddress().getHostAddress(), deaf.getLocalPort());
    }
}
