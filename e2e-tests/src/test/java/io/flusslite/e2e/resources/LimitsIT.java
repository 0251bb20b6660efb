package io.flusslite.e2e.resources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.Wire;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewDefinition;
import io.flusslite.common.table.ViewInfo;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import io.flusslite.testkit.Await;
import io.flusslite.testkit.ServerProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One user pushes a server with a small heap past its limits, while another goes on working. */
class LimitsIT {
    private static final int MB = 1 << 20;
    private static final String PASSWORD = "not-a-secret";
    private static final Schema LOG =
            Schema.builder().column("id", DataType.BIGINT).column("text", DataType.STRING).build();
    private static final Schema KEYED =
            Schema.builder()
                    .column("id", DataType.BIGINT)
                    .column("text", DataType.STRING)
                    .primaryKey("id")
                    .build();

    private static ServerProcess server;
    private static FlussLiteClient admin;
    private static Bystander bystander;
    private final List<RawClient> opened = new ArrayList<>();

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        server =
                ServerProcess.builder()
                        .jvmOptions(
                                List.of(
                                        "-Xmx128m",
                                        "-XX:+UseSerialGC",
                                        "-XX:TieredStopAtLevel=1",
                                        "-XX:ActiveProcessorCount=2",
                                        "-XX:+ExitOnOutOfMemoryError"))
                        .option(
                                "security.admin.password-file",
                                Files.writeString(folder.resolve("password"), PASSWORD).toString())
                        .option("connections.max-per-address", "40")
                        .option("connections.stall-timeout", "2s")
                        .start();
        admin = connect("admin");
        admin.users().create("hog", PASSWORD);
        admin.users().grant("hog", Permission.onDatabase(Permission.Right.ADMIN, "fluss"));
        // The first login is slow, and unlike a raw client this one would try again.
        try (FlussLiteClient hog = connect("hog")) {
            hog.admin().databases();
        }
        bystander = new Bystander(admin, create("bystander", KEYED, 1));
    }

    @AfterEach
    void theOthersAreStillServed() throws IOException {
        assertThat(server.handle().isAlive()).as(server::log).isTrue();
        bystander.assertIsServed();
        for (RawClient client : opened) {
            client.close();
        }
        assertThat(server.log()).doesNotContain("OutOfMemory", "OutOfDirectMemory", "unexpectedly");
    }

    @AfterAll
    static void stop() {
        try (ServerProcess last = server;
                FlussLiteClient client = admin) {
            bystander.close();
        }
    }

    @Test
    void aRequestThatIsTooLargeIsToldSoBeforeItIsSent() throws IOException {
        RawClient beyondAny = hog();
        assertThat(
                        beyondAny.call(
                                ByteBuffer.allocate(Wire.PREFIX_BYTES)
                                        .putInt(Integer.MAX_VALUE)
                                        .array()))
                .contains("LIMIT_EXCEEDED", "the limit is 100663296");

        RawClient beyondThisHeap = hog();
        assertThat(beyondThisHeap.call(new Wire(1, Api.WRITE.id(), 0, 90 * MB).prefix()))
                .contains("LIMIT_EXCEEDED", "A request has 94371840 bytes", "larger heap");
        assertThat(hog().call(new Wire(1, Api.WRITE.id(), 10 * MB, 0).prefix()))
                .contains("LIMIT_EXCEEDED", "message has 10485760 bytes");
    }

    @Test
    void aMessageIsLimitedByWhatItWouldExpandTo() throws IOException {
        RawClient hog = hog();

        assertThat(
                        hog.callWithJson(
                                Api.CREATE_PARTITION,
                                "{\"values\":[" + "\"a\",".repeat(1_000_000) + "\"a\"]}"))
                .contains("LIMIT_EXCEEDED", "Once parsed");
        assertThat(hog.callWithJson(Api.LIST_TABLES, "{\"x\":" + "[".repeat(100_000)))
                .contains("past a limit", "nesting depth", "(200)");
        assertThat(hog.callWithJson(Api.LIST_TABLES, "{\"" + "n".repeat(40_000) + "\":1}"))
                .contains("past a limit", "Name length");
        assertThat(hog.call(Api.LIST_TABLES, new CatalogMessages.ListTables("d".repeat(MB))))
                .contains("DATABASE_NOT_FOUND")
                .hasSizeLessThan(5_000);
        assertThat(hog.call(Api.LIST_TABLES, new CatalogMessages.ListTables("fluss")))
                .contains("bystander");
    }

    @Test
    void aDefinitionIsCheckedWithoutTheClientsHelp() throws IOException {
        RawClient hog = hog();
        String table =
                json(
                        new CatalogMessages.CreateTable(
                                new TablePath("fluss", "bad"),
                                TableDefinition.of(LOG, Map.of()),
                                1));
        String column = json(LOG.columns().get(1));
        String deep = json(DataType.STRING);
        for (int level = 0; level <= Limits.MAX_TYPE_DEPTH; level++) {
            deep = json(DataType.array(DataType.STRING)).replace(json(DataType.STRING), deep);
        }

        assertThat(
                        hog.callWithJson(
                                Api.CREATE_TABLE,
                                table.replace(column, column + ("," + column).repeat(4_095))))
                .contains("1 to 4096 stored columns, not 4097");
        assertThat(hog.callWithJson(Api.CREATE_TABLE, table.replace(json(DataType.STRING), deep)))
                .contains("nested more than 32 levels");
        assertThat(hog.callWithJson(Api.CREATE_TABLE, table.replace("bad", "n".repeat(201))))
                .contains("INVALID_ARGUMENT", "200");
        assertThatThrownBy(() -> create("many", LOG, 50_001))
                .hasMessageContainingAll("bucket.num", "50000");
        assertThatThrownBy(() -> create("many", LOG, 20_000))
                .hasMessageContaining("All tables together would have");
        TableInfo wide =
                admin.admin()
                        .createTable(
                                new TablePath("fluss", "parts"),
                                new TableDefinition(
                                        LOG,
                                        List.of("text"),
                                        Map.of("bucket.num", "20000"),
                                        Optional.empty(),
                                        Map.of()));
        assertThat(
                        hog.call(
                                Api.CREATE_PARTITION,
                                new CatalogMessages.CreatePartition(
                                        wide.id(), List.of("p"), false, 1)))
                .contains("LIMIT_EXCEEDED", "All tables together would have");
    }

    @Test
    void definitionsAndLeasesCannotFillTheHeap() throws IOException {
        RawClient hog = hog();
        Optional<String> comment = Optional.of("c".repeat(MB));
        List<String> answers = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            answers.add(
                    hog.call(
                            Api.CREATE_VIEW,
                            new ViewInfo(
                                    i + 1,
                                    new TablePath("fluss", "view" + i),
                                    new ViewDefinition(List.of(), "q", "q", comment, Map.of()))));
        }
        assertThat(answers.get(0)).isEqualTo("{}");
        assertThat(answers.get(4)).contains("LIMIT_EXCEEDED", "The definitions of all");

        List<LeaseMessages.Want> wants =
                create("leased", LOG, 2_000).buckets(Partition.WHOLE_TABLE.id()).stream()
                        .map(bucket -> LeaseMessages.Want.log(bucket, 0))
                        .toList();
        String answer = "";
        for (int run = 0; run < 40 && !answer.contains("LIMIT_EXCEEDED"); run++) {
            answer =
                    hog.call(
                            Api.ACQUIRE_LEASE,
                            new LeaseMessages.Acquire(
                                    new LeaseId("job", "run" + run),
                                    "",
                                    OptionalLong.empty(),
                                    wants));
        }
        assertThat(answer).contains("The leases of hog would hold");
    }

    @Test
    void aBatchIsLimitedAsStoredAndAsDecoded() throws IOException {
        TableInfo keyed = create("bombs", KEYED, 8);
        byte[] bomb = batch(KEYED, Compression.ZSTD, 60, "x".repeat(MB));
        assertThat(bomb).hasSizeLessThan(MB);

        assertThat(write(keyed, bomb).split("A batch decodes to more than")).hasSize(1 + 8);
        assertThat(write(keyed, batch(KEYED, Compression.ZSTD, 1, "x".repeat(5 * MB))))
                .contains("LIMIT_EXCEEDED", "A row for fluss.bombs takes");
        assertThat(write(keyed, batch(KEYED, Compression.ZSTD, 6, "x".repeat(MB))))
                .isEqualTo("{\"failures\":[]}");
        assertThat(write(create("large", LOG, 1), batch(LOG, Compression.NONE, 1, noise(16 * MB))))
                .contains("LIMIT_EXCEEDED", "A batch has");
    }

    @Test
    void theColumnsThatABatchLeavesOutCountToo() throws IOException {
        Schema.Builder wide = Schema.builder().column("id", DataType.BIGINT);
        IntStream.range(0, 200).forEach(i -> wide.column("c" + i, DataType.BIGINT));
        Schema onlyId = Schema.builder().column("id", DataType.BIGINT).build();

        assertThat(
                        write(
                                create("wide_log", wide.build(), 1),
                                batch(onlyId, Compression.NONE, 65_536, "")))
                .contains("would decode to at least");
        assertThat(
                        write(
                                create("wide_keyed", wide.primaryKey("id").build(), 1),
                                batch(onlyId, Compression.NONE, 30_000, "")))
                .contains("A batch decodes to more than");
    }

    @Test
    void aCallCannotNameMoreBucketsThanThereCanBe() throws IOException {
        List<BucketId> buckets = Collections.nCopies(50_000, new BucketId(1, 0, 0));

        assertThat(
                        hog().call(
                                        Api.LIST_OFFSETS,
                                        new DataMessages.ListOffsets(
                                                buckets, OptionalLong.empty())))
                .contains("LIMIT_EXCEEDED", "names 50000 buckets");
    }

    @Test
    void requestsThatNeverEndAreCutOffAndLeaveRoomMeanwhile() throws IOException {
        TableInfo table = create("beside_stalls", LOG, 1);
        byte[] batch = batch(LOG, Compression.NONE, 1, noise(4 * MB));
        admin.admin().logBounds(table.buckets(Partition.WHOLE_TABLE.id()));
        for (int i = 0; i < 20; i++) {
            RawClient hog = hog();
            hog.send(new Wire(1, Api.WRITE.id(), 0, 8 * MB).prefix());
            hog.flood(new byte[MB], i % 2 == 0 ? 0 : 7);
        }
        List<RawClient> stalled = List.copyOf(opened);

        assertThat(open().logIn("admin", PASSWORD).call(writing(table, batch)))
                .isEqualTo("{\"failures\":[]}");
        for (RawClient hog : stalled) {
            assertThat(hog.answer())
                    .contains("did not arrive in full", "connections.stall-timeout");
            hog.assertEnds();
        }
        assertThat(write(table, batch)).isEqualTo("{\"failures\":[]}");
    }

    @Test
    void aClientThatAsksForMuchAndReadsNothingIsCutOff() throws IOException {
        TableInfo table = create("unread", LOG, 1);
        write(table, batch(LOG, Compression.NONE, 1, noise(2 * MB)));
        byte[] fetch = RawClient.frame(Api.FETCH, fetch(table, 1));

        for (int i = 0; i < 8; i++) {
            hog().flood(fetch, 200);
        }
        bystander.assertIsServed();
        // The server stops reading, so these writes end only when it hangs up.
        hog().flood(fetch, Long.MAX_VALUE);

        RawClient reading = hog();
        Await.USUAL.untilAsserted(
                () -> assertThat(reading.call(fetch)).contains("\"end_offset\":1"));
    }

    @Test
    void longPollsCountWhileTheyWait() throws IOException {
        TableInfo table = create("quiet", LOG, 1);
        RawClient hog = hog();

        hog.flood(RawClient.frame(Api.FETCH, fetch(table, 1_000)), 60);

        assertThat(hog.answer()).contains("BUSY", "no memory for more requests of this client");
        bystander.assertIsServed();
        hog.close();
        admin.admin().dropTable(table.path());
    }

    @Test
    void aStrangersFloodOfCallsIsCutOff() throws IOException {
        ByteBuffer calls = ByteBuffer.allocate(64 << 10);
        while (calls.hasRemaining()) {
            calls.put(new Wire(1, Api.LIST_DATABASES.id(), 0, 0).prefix());
        }
        RawClient stranger = open();
        stranger.send(Wire.greeting());

        stranger.flood(calls.array(), Long.MAX_VALUE);
    }

    @Test
    void idleStrangersLockNobodyOutAndUsersHaveALimit() throws IOException {
        for (int i = 0; i < 300; i++) {
            open();
        }
        List<RawClient> strangers = List.copyOf(opened);
        assertThat(hog().call(Api.LIST_DATABASES, new Empty())).contains("fluss");
        for (RawClient stranger : strangers) {
            stranger.assertEnds();
        }

        String answer = "";
        for (int i = 0; i < 50 && !answer.contains("BUSY"); i++) {
            answer = hog().call(Api.LIST_DATABASES, new Empty());
        }
        assertThat(answer).contains("40 connections from 127.0.0.1", "connections.max-per-address");
    }

    @Test
    void strangersCannotFillTheLog() throws IOException {
        long before = server.log().lines().count();

        for (int i = 0; i < 200; i++) {
            try (RawClient stranger = new RawClient(server)) {
                stranger.send("nonsense".getBytes(UTF_8));
                assertThatThrownBy(stranger::answer).isInstanceOf(FlussLiteException.class);
            }
        }

        assertThat(server.log().lines().count() - before).isLessThan(50);
    }

    private static FlussLiteClient connect(String user) {
        return FlussLiteClient.connect(
                Map.of(
                        "bootstrap.servers",
                        server.bootstrapServers(),
                        "client.connect-timeout",
                        "60s",
                        "client.security.protocol",
                        "SASL",
                        "client.security.sasl.username",
                        user,
                        "client.security.sasl.password",
                        PASSWORD));
    }

    private static TableInfo create(String name, Schema schema, int buckets) {
        return admin.admin()
                .createTable(
                        new TablePath("fluss", name),
                        TableDefinition.of(schema, Map.of("bucket.num", "" + buckets)));
    }

    private RawClient open() throws IOException {
        opened.add(new RawClient(server));
        return opened.get(opened.size() - 1);
    }

    private RawClient hog() throws IOException {
        return open().logIn("hog", PASSWORD);
    }

    /** A request with the batch for each bucket. */
    private static byte[] writing(TableInfo table, byte[] batch) {
        List<DataMessages.BucketBytes> shares =
                table.buckets(Partition.WHOLE_TABLE.id()).stream()
                        .map(bucket -> new DataMessages.BucketBytes(bucket, batch.length))
                        .toList();
        ByteBuffer payload = ByteBuffer.allocate(shares.size() * batch.length);
        shares.forEach(share -> payload.put(batch));
        return RawClient.frame(
                Api.WRITE, Json.write(new DataMessages.Write(shares)), payload.array());
    }

    /** Repeats while a bucket is not ready, or memory is short. */
    private String write(TableInfo table, byte[] batch) throws IOException {
        byte[] frame = writing(table, batch);
        RawClient client = hog();
        AtomicReference<String> answer = new AtomicReference<>("");
        Await.USUAL.untilAsserted(
                () -> {
                    answer.set(client.call(frame));
                    assertThat(answer.get()).doesNotContain("NOT_LEADER", "BUSY");
                });
        return answer.get();
    }

    private static byte[] batch(Schema schema, Compression compression, int rowCount, String text) {
        RowBatch rows = new RowBatch(schema.types());
        for (long id = 0; id < rowCount; id++) {
            JavaValues.append(rows.column(0), DataType.BIGINT, id);
            if (rows.columnCount() > 1) {
                JavaValues.append(rows.column(1), DataType.STRING, text);
            }
            rows.finishRow(ChangeKind.INSERT);
        }
        return BatchEncoder.forLog(schema, compression).encode(rows, 1, rowCount);
    }

    private static DataMessages.Fetch fetch(TableInfo table, int times) {
        DataMessages.BucketOffset start =
                new DataMessages.BucketOffset(table.buckets(Partition.WHOLE_TABLE.id()).get(0), 0);
        return new DataMessages.Fetch(
                Collections.nCopies(times, start),
                Optional.empty(),
                Optional.empty(),
                0,
                16 * MB,
                16 * MB,
                60_000,
                false);
    }

    /** Text that no encoding makes much shorter. */
    private static String noise(int length) {
        byte[] bytes = new byte[length / 4 * 3];
        new Random(1).nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static String json(Record value) {
        return new String(Json.write(value), UTF_8);
    }
}
