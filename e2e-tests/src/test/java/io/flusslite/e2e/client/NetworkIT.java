package io.flusslite.e2e.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.Database;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.Wire;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.e2e.TcpProxy;
import io.flusslite.e2e.Testbed;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies are lost, and one side or the other is not what it should be. */
class NetworkIT extends ClientFixture {
    @ParameterizedTest
    @ValueSource(strings = {"log", "keyed"})
    void aWriteWhoseReplyIsLostTakesEffectOnce(String kind) throws IOException {
        TableInfo table = kind.equals("log") ? logTable(1) : keyedTable(1);
        try (TcpProxy proxy = new TcpProxy(bed.bootstrapServers());
                FlussLiteClient client = connect(proxy.bootstrapServers());
                TableWriter writer = client.newWriter(table)) {
            for (long id : range(0, 3)) {
                CompletableFuture<Void> lost = proxy.loseNextReply(Api.WRITE);
                writer.append(id, null, null);
                writer.flush();
                assertThat(lost).isDone();
            }
            assertThat(proxy.requests(Api.WRITE)).isEqualTo(6);
        }

        assertThat(log(table, "id")).containsExactly("+I[0]", "+I[1]", "+I[2]");
    }

    @Test
    void aCreateOrDropWhoseReplyIsLostSucceeds() throws IOException {
        TableDefinition definition = partitionedTable().definition();
        TablePath path = new TablePath(bed.database() + "-lost", "t");
        try (TcpProxy proxy = new TcpProxy(bed.bootstrapServers());
                FlussLiteClient client = connect(proxy.bootstrapServers())) {
            List<CompletableFuture<Void>> losses =
                    Stream.of(
                                    Api.CREATE_DATABASE,
                                    Api.CREATE_TABLE,
                                    Api.CREATE_PARTITION,
                                    Api.DROP_PARTITION,
                                    Api.DROP_TABLE,
                                    Api.DROP_DATABASE)
                            .map(proxy::loseNextReply)
                            .toList();
            Admin lossy = client.admin();

            lossy.createDatabase(Database.named(path.database()));
            TableInfo table = lossy.createTable(path, definition);
            Partition partition = lossy.createPartition(table, List.of("eu"));
            assertThat(admin().partitions(table)).containsExactly(partition);
            lossy.dropPartition(table, List.of("eu"));
            lossy.dropTable(path);
            lossy.dropDatabase(path.database());

            assertThat(losses).allMatch(Future::isDone);
        }
    }

    @Test
    void aServerThatStaysSilentFailsTheWriterAtTheRetryTimeout() throws IOException {
        TableInfo table = logTable(1);
        try (TcpProxy proxy = new TcpProxy(bed.bootstrapServers());
                FlussLiteClient client =
                        connect(
                                proxy.bootstrapServers(),
                                "client.request-timeout",
                                "500ms",
                                "client.retry-timeout",
                                "1s")) {
            TableWriter writer = client.newWriter(table);
            proxy.holdReplies();

            writer.append(1, null, null);

            assertFails(
                    writer::close,
                    ErrorCode.UNAVAILABLE,
                    "Cannot write to",
                    "client.retry-timeout");
            assertThat(writer.failure()).isDone();
        }
    }

    @Test
    void anUnreachableServerIsReportedWithItsAddressAndHowToStartOne() throws IOException {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress("127.0.0.1", 0));
            String address = "127.0.0.1:" + notListening.getLocalPort();
            try (FlussLiteClient client = FlussLiteClient.connect(address)) {
                assertFails(
                        client.admin()::databases,
                        ErrorCode.UNAVAILABLE,
                        address + " refused the connection",
                        "bin/fluss-lite server",
                        "3000 ms");
            }
        }
    }

    @Test
    void theHttpPortIsToldApart() {
        String http = bed.server().httpAddress();
        try (FlussLiteClient client = connect(http, "client.connect-timeout", "1s")) {
            assertThatThrownBy(client.admin()::databases)
                    .hasMessageContainingAll(http, "HTTP", "'bootstrap.servers'");
        }
    }

    @Test
    void theServerTellsAStrangerWhatItIsAndHangsUpOnABrokenFrame() throws IOException {
        byte[] brokenFrame =
                Arrays.copyOf(Wire.greeting(), Wire.GREETING_BYTES + Wire.PREFIX_BYTES);

        assertThat(answerTo("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8)))
                .asString(UTF_8)
                .contains("speaks the fluss-lite protocol");
        assertThat(answerTo(brokenFrame))
                .startsWith(Wire.greeting())
                .asString(UTF_8)
                .contains("A frame has impossible lengths");
        assertThat(admin().tables(bed.database())).isEmpty();
    }

    @Test
    void anUnknownOrMalformedRequestFailsAlone() {
        FlussLiteClient client = bed.client();
        Api<Empty, Empty> unknown = new Api<>(999, Empty.class, Empty.class);
        Api<Empty, Empty> malformed = new Api<>(Api.CREATE_TABLE.id(), Empty.class, Empty.class);

        assertFails(client.call(unknown, new Empty())::join, ErrorCode.UNSUPPORTED, "999");
        assertFails(client.call(malformed, new Empty())::join, ErrorCode.CORRUPT, "CreateTable");
        assertThat(admin().tables(bed.database())).isEmpty();
    }

    @Test
    void closingAClientEndsItsThreadsAndWhatWasLeftOpen() {
        TableInfo table = keyedTable(1);
        Set<Thread> before = clientThreads();
        FlussLiteClient client = connect(bed.bootstrapServers());
        assertThat(clientThreads()).isSubsetOf(before);
        TableWriter writer = client.newWriter(table);
        LogScanner scanner = client.newLogScanner(table, columns(table));
        writer.upsert(1, null, null);
        scanner.seek(bucket(table, 0), 0);
        read(scanner, columns(table), 1);
        assertThat(clientThreads())
                .filteredOn(t -> !before.contains(t))
                .hasSize(3)
                .allMatch(Thread::isDaemon);

        client.close();

        assertThat(clientThreads()).isSubsetOf(before);
        assertFails(() -> scanner.poll(Testbed.PATIENCE), ErrorCode.INVALID_ARGUMENT, "closed");
        assertFails(
                () -> {
                    writer.upsert(2, null, null);
                    writer.flush();
                },
                ErrorCode.INVALID_ARGUMENT,
                "The client is closed");
    }

    /** All that the server sends before it hangs up. */
    private byte[] answerTo(byte[] bytes) throws IOException {
        URI server = URI.create("tcp://" + bed.bootstrapServers());
        try (Socket socket = new Socket(server.getHost(), server.getPort())) {
            socket.setSoTimeout((int) Testbed.PATIENCE.toMillis());
            socket.getOutputStream().write(bytes);
            return socket.getInputStream().readAllBytes();
        }
    }

    private static Set<Thread> clientThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("fluss-lite-client"))
                .collect(Collectors.toSet());
    }
}
