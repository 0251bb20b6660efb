package io.flusslite.server.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.RowReader;
import io.flusslite.client.ScanResult;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.Security;
import io.flusslite.client.transport.ServerAddress;
import io.flusslite.client.transport.Timeouts;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.ManifestJson;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages.BucketBytes;
import io.flusslite.common.protocol.DataMessages.Write;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.Drop;
import io.flusslite.common.protocol.LeaseMessages.Grant;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.Faults;
import io.flusslite.server.remote.RemoteStores;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A whole server in this JVM, on free ports, with a client and one table of words. */
public final class TestNode implements AutoCloseable {
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Path folder;
    private final Map<String, String> options = new HashMap<>();
    private final Map<String, String> clientOptions =
            new HashMap<>(Map.of("client.connect-timeout", "60s"));
    private final Faults remote = new Faults();
    private Node node;
    private FlussLiteClient client;
    private TableInfo table;

    /**
     * Options are {@code key=value}, the client's too. Snapshots are taken only when a test asks
     * for one.
     */
    public TestNode(Path folder, String... settings) {
        this.folder = folder;
        options.put("data.dir", folder.toString());
        options.put("bind.listeners", "127.0.0.1:0");
        options.put("http.listener", "127.0.0.1:0");
        options.put("kv.snapshot.num-retained", "1");
        options.put("log.retention.check-interval", "50ms");
        options.put("kv.snapshot.lease.expiration-check-interval", "50ms");
        parse(settings)
                .forEach(
                        (key, value) ->
                                (key.startsWith("client.") ? clientOptions : options)
                                        .put(key, value));
        start();
    }

    public static void eventually(org.awaitility.core.ThrowingRunnable assertion) {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .ignoreException(UncheckedIOException.class)
                .untilAsserted(assertion);
    }

    public void start() {
        node = Node.start(options, root -> remote.around(RemoteStores.open(root, options)));
        clientOptions.put("bootstrap.servers", address());
        client = FlussLiteClient.connect(clientOptions);
    }

    @Override
    public void close() {
        client.close();
        node.close();
    }

    public String address() {
        return ServerOptions.format(node.address());
    }

    public InetSocketAddress httpAddress() {
        return node.httpAddress();
    }

    /** What goes wrong with the remote store. It lasts through a restart. */
    public Faults remote() {
        return remote;
    }

    public TableInfo table() {
        return table;
    }

    public FlussLiteClient client() {
        return client;
    }

    public TableInfo create(Schema schema, String... tableOptions) {
        table =
                client.admin()
                        .createTable(
                                new TablePath("fluss", "words"),
                                TableDefinition.of(schema, parse(tableOptions)));
        return table;
    }

    public BucketId bucket() {
        return table.buckets(0).get(0);
    }

    /** Writes ids {@code [from, to)}, each with the word. */
    public void write(int from, int to, String word) {
        try (TableWriter writer = client.newWriter(table)) {
            IntStream.range(from, to).forEach(id -> writer.append(id, word));
        }
    }

    /** Writes a batch as it is, so that the test decides where batches end. */
    void write(Batch batch) {
        write(bucket(), batch);
    }

    void write(BucketId bucket, Batch batch) {
        byte[] bytes = new byte[batch.length()];
        batch.bytes().get(bytes);
        Write request = new Write(List.of(new BucketBytes(bucket, bytes.length)));
        assertThat(exchange(Api.WRITE, request, List.of(bytes)).message().failures()).isEmpty();
    }

    <Q, R> Reply<R> exchange(Api<Q, R> api, Q request, List<byte[]> payload) {
        Timeouts timeouts = new Timeouts(PATIENCE, PATIENCE, PATIENCE);
        try (Transport transport =
                new Transport(ServerAddress.parseAll(address()), timeouts, Security.NONE)) {
            return transport.exchange(api, request, payload).join();
        }
    }

    public Grant acquire(String lease, Want want) {
        return acquire(lease, Duration.ofHours(1), List.of(want)).get(0);
    }

    List<Grant> acquire(String lease, Duration duration, List<Want> wants) {
        Acquire call =
                new Acquire(
                        new LeaseId(lease, "run"),
                        "a \u001b[2J job",
                        OptionalLong.of(duration.toMillis()),
                        wants);
        return client.leases().acquire(call).join().grants();
    }

    void drop(String lease) {
        client.leases().drop(new Drop(lease, Optional.empty())).join();
    }

    List<LeaseInfo> leases() {
        return client.admin().leases();
    }

    /** Takes a snapshot of all that is written, and leaves it unleased. */
    public Snapshot snapshot() {
        client.admin().snapshot(table);
        List<Snapshot> all = client.admin().snapshots(bucket());
        return all.get(all.size() - 1);
    }

    List<Long> snapshotIds() {
        return client.admin().snapshots(bucket()).stream().map(Snapshot::id).toList();
    }

    LogBounds bounds() {
        return client.admin().logBounds(List.of(bucket())).get(0);
    }

    /** How many rows of a snapshot have each word. */
    public Map<Object, Long> words(long snapshotId) {
        List<Column> word = table.schema().select(List.of("word"));
        List<TableRow> rows = new ArrayList<>();
        try (RowReader reader =
                client.newSnapshotReader(table, bucket(), snapshotId, Optional.empty(), word)) {
            RowReader.Page page;
            do {
                page = reader.poll(PATIENCE).orElseThrow();
                rows.addAll(page.asRows(word));
            } while (!page.last());
        }
        return rows.stream()
                .collect(Collectors.groupingBy(row -> row.values().get(0), Collectors.counting()));
    }

    ScanResult fetch(long offset) {
        try (LogScanner scanner = client.newLogScanner(table, table.schema().columns())) {
            scanner.seek(bucket(), offset);
            return scanner.poll(PATIENCE).get(0);
        }
    }

    /** The log from an offset to its end, with the named columns. It throws what the read meets. */
    public List<String> scan(long offset, String... columnNames) {
        List<Column> columns = table.schema().select(List.of(columnNames));
        List<String> rows = new ArrayList<>();
        try (LogScanner scanner = client.newLogScanner(table, columns)) {
            scanner.seek(bucket(), offset);
            for (long end = bounds().endOffset(); offset + rows.size() < end; ) {
                List<ScanResult> results = scanner.poll(PATIENCE);
                assertThat(results).isNotEmpty();
                for (ScanResult result : results) {
                    if (result instanceof ScanResult.Failed failed) {
                        throw failed.failure();
                    }
                    ((ScanResult.Rows) result)
                            .asRows(columns)
                            .forEach(row -> rows.add(row.toString()));
                }
            }
        }
        return rows;
    }

    Manifest manifest() {
        return ManifestJson.read(
                exchange(Api.GET_MANIFEST, bucket(), List.of()).payload(), "The manifest");
    }

    /** The sum of a metric over its labels. */
    public double metric(String name) throws IOException {
        return http("/metrics")
                .lines()
                .filter(line -> line.matches(name + "[ {].*"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .reduce(Double::sum)
                .orElseThrow();
    }

    String http(String path) throws IOException {
        try (InputStream in =
                URI.create("http://" + ServerOptions.format(node.httpAddress()) + path)
                        .toURL()
                        .openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    Path bucketFolder() {
        return folder.resolve("buckets/" + bucket());
    }

    /** The files below a part of the data folder whose names end so. */
    public List<Path> files(String part, String suffix) throws IOException {
        try (Stream<Path> all = Files.walk(folder.resolve(part))) {
            return all.filter(file -> Files.isRegularFile(file) && file.toString().endsWith(suffix))
                    .toList();
        }
    }

    static Map<String, String> parse(String... settings) {
        return Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }
}
