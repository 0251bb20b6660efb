package io.flusslite.e2e.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.ServerProcess;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A table of {@code (id, noise)} in two buckets, on a server that tiers small segments at once. The
 * server is shared, and each test has a table of its own.
 */
final class TieredTable implements BeforeEachCallback, AfterEachCallback {
    static final int NOISE_BYTES = 400;

    private static final int ROWS_FOR_FLUSH = 200;
    private static final AtomicInteger TABLES = new AtomicInteger();

    private final Random random = new Random(1);
    private ServerProcess server;
    private FlussLiteClient client;
    private TableInfo info;
    private int rows;

    @Override
    public void beforeEach(ExtensionContext context) {
        server =
                context.getRoot()
                        .getStore(ExtensionContext.Namespace.create(TieredTable.class))
                        .computeIfAbsent(
                                ServerProcess.class, key -> startServer(), ServerProcess.class);
        client = FlussLiteClient.connect(server.bootstrapServers());
        Schema schema =
                Schema.builder().column("id", DataType.INT).column("noise", DataType.BYTES).build();
        info =
                client.admin()
                        .createTable(
                                new TablePath("fluss", "t" + TABLES.incrementAndGet()),
                                TableDefinition.of(
                                        schema,
                                        Map.of(
                                                "bucket.num",
                                                "2",
                                                "bucket.key",
                                                "id",
                                                "table.log.tiered.local-segments",
                                                "1")));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        try (FlussLiteClient closing = client) {
            closing.admin().dropTable(info.path());
        }
    }

    String bootstrapServers() {
        return server.bootstrapServers();
    }

    FlussLiteClient client() {
        return client;
    }

    TableInfo info() {
        return info;
    }

    List<BucketId> buckets() {
        return info.buckets(Partition.WHOLE_TABLE.id());
    }

    /** The ids from one to the last that is written. */
    List<Integer> idsFrom(int first) {
        return IntStream.range(first, rows).boxed().toList();
    }

    /** Appends rows with the next ids. Their noise cannot be compressed. */
    void write(int count) {
        try (TableWriter writer = client.newWriter(info)) {
            for (int i = 1; i <= count; i++) {
                byte[] noise = new byte[NOISE_BYTES];
                random.nextBytes(noise);
                writer.append(rows++, noise);
                if (i % ROWS_FOR_FLUSH == 0) {
                    writer.flush();
                }
            }
        }
    }

    /** Returns when all rows so far are only in the remote tier, and later ones only local. */
    void pushToRemote() {
        List<DataMessages.BucketOffset> last =
                client.admin().logBounds(buckets()).stream()
                        .map(
                                log ->
                                        new DataMessages.BucketOffset(
                                                log.bucket(), log.endOffset() - 1))
                        .toList();
        write(4 * ROWS_FOR_FLUSH); // More than a segment for each bucket.
        for (DataMessages.BucketOffset at : last) {
            var probe =
                    new DataMessages.Fetch(
                            List.of(at),
                            Optional.empty(),
                            Optional.empty(),
                            0,
                            1,
                            1,
                            0,
                            /* directRead= */ true);
            Testbed.eventually()
                    .until(() -> !client.call(Api.FETCH, probe).join().remote().isEmpty());
        }
        write(10);
        for (LogBounds log : client.admin().logBounds(buckets())) {
            assertThat(client.admin().manifest(log.bucket()).endOffset().orElseThrow())
                    .isLessThan(log.endOffset());
        }
    }

    private static ServerProcess startServer() {
        return ServerProcess.builder()
                .option("log.segment.file-size", "64kb")
                .option("remote.log.task-interval-duration", "100ms")
                .option("log.retention.check-interval", "100ms")
                .start();
    }
}
