package io.flusslite.client;

import io.flusslite.client.transport.Timeouts;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Filter;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.KeyPrefixes;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.WrittenColumns;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The way to a fluss-lite server or cluster. Thread-safe, and meant to be shared.
 *
 * <p>Every failure is a {@link FlussLiteException}. Calls follow their leader, and are repeated
 * while it is away, for up to {@code client.retry-timeout}. A blocking method that is interrupted
 * throws and leaves the thread interrupted. Futures complete on the client's own threads, so what
 * is chained to them must not block.
 */
@PublicApi
public final class FlussLiteClient implements AutoCloseable {
    private final Map<String, String> options;
    private final Transport transport;

    private FlussLiteClient(Map<String, String> options) {
        ClientOptions.ALL.validate(options);
        this.options = Map.copyOf(options);
        transport =
                new Transport(
                        ClientOptions.BOOTSTRAP_SERVERS.get(options),
                        new Timeouts(
                                ClientOptions.CONNECT_TIMEOUT.get(options),
                                ClientOptions.REQUEST_TIMEOUT.get(options),
                                ClientOptions.RETRY_TIMEOUT.get(options)),
                        SecurityOptions.read(options));
    }

    /** A client with default options. It does no I/O until its first call. */
    public static FlussLiteClient connect(String bootstrapServers) {
        return connect(Map.of(ClientOptions.BOOTSTRAP_SERVERS.key(), bootstrapServers));
    }

    /**
     * A client with {@link ClientOptions}. Keys of other areas, such as a table's, may be there.
     */
    public static FlussLiteClient connect(Map<String, String> options) {
        return new FlussLiteClient(options);
    }

    public Admin admin() {
        return new Admin(transport);
    }

    public Cluster cluster() {
        return new Cluster(transport);
    }

    @Internal
    public Maintenance maintenance() {
        return new Maintenance(transport);
    }

    public Users users() {
        return new Users(transport);
    }

    @Internal
    public Leases leases() {
        return new Leases(transport);
    }

    /** Any call without a payload. It never blocks, and cancelling it stops its retries. */
    @Internal
    public <Q, R> CompletableFuture<R> call(Api<Q, R> api, Q request) {
        return transport.call(api, request);
    }

    public TableWriter newWriter(TableInfo table) {
        return new TableWriter(transport, WrittenColumns.all(table), options);
    }

    /**
     * A writer that updates only the named columns. Its rows still have a place for every column,
     * and what the others hold is not sent. Its delete sets the named ones to NULL, and removes the
     * row once only its key is left.
     */
    public TableWriter newWriter(TableInfo table, List<String> columns) {
        return new TableWriter(transport, WrittenColumns.named(table, columns), options);
    }

    /** A writer whose rows become visible only with {@link #commit}. */
    public TransactionWriter newTransactionWriter(TableInfo table) {
        return new TransactionWriter(transport, WrittenColumns.all(table), options);
    }

    /** Likewise for partial updates: see {@link #newWriter(TableInfo, List)}. */
    public TransactionWriter newTransactionWriter(TableInfo table, List<String> columns) {
        return new TransactionWriter(transport, WrittenColumns.named(table, columns), options);
    }

    /**
     * Blocks until a transaction's rows are durable and visible. Any client may call it, any number
     * of times: the rows come once. If they are gone without having come, it fails with
     * STAGED_ROWS_LOST.
     */
    public void commit(Transaction transaction) {
        new Commit(transport, options, transaction).run();
    }

    /** A scanner whose rows have {@code columns}, in that order. */
    public LogScanner newLogScanner(TableInfo table, List<Column> columns) {
        return newLogScanner(table, columns, Filter.EVERY_ROW, Optional.empty());
    }

    /** Likewise, but it reads the remote tier itself, and only the local log through the server. */
    public LogScanner newLogScanner(TableInfo table, List<Column> columns, UriOpener remote) {
        return newLogScanner(table, columns, Filter.EVERY_ROW, Optional.of(remote));
    }

    /**
     * A scanner that may skip batches in which no row matches a filter. It returns such a batch
     * with its {@code firstRow} at its end. The other batches come whole, so the caller still
     * filters their rows.
     *
     * @param filter on any of the table's columns, whether they are read or not
     * @param remote present to read the remote tier directly
     */
    public LogScanner newLogScanner(
            TableInfo table, List<Column> columns, Filter filter, Optional<UriOpener> remote) {
        return new LogScanner(
                transport,
                table,
                columns,
                filter,
                options,
                remote.map(opener -> new DirectReader(transport, opener, options)));
    }

    /**
     * A reader of one snapshot, in key order.
     *
     * @param afterKey the reader begins after this key, as {@link KeyEncoder} encodes it
     */
    @Internal
    public RowReader newSnapshotReader(
            TableInfo table,
            BucketId bucket,
            long snapshotId,
            Optional<byte[]> afterKey,
            List<Column> columns) {
        requirePrimaryKey(table, "snapshots");
        return new RowReader(
                new SnapshotPages(transport, bucket, snapshotId, List.copyOf(columns)),
                "snapshot " + snapshotId + " of " + bucket.describe(table.path()),
                afterKey,
                columns,
                new TableDecoder(transport, table, columns));
    }

    /**
     * A reader of a bucket's live rows, in key order, from a point-in-time view that has every
     * write acknowledged before this call. It needs no snapshot and no lease. If the server loses
     * the view, the reader warns and goes on after its last key from a newer one.
     *
     * @param keyPrefixes only rows whose key, as {@link KeyEncoder} encodes it, begins with one of
     *     these. The empty prefix gives all rows, and an empty list none.
     * @param afterKey the reader begins after this key
     */
    @Internal
    public RowReader newRowReader(
            TableInfo table,
            BucketId bucket,
            List<byte[]> keyPrefixes,
            Optional<byte[]> afterKey,
            List<Column> columns) {
        return newRowReader(table, bucket, keyPrefixes, afterKey, columns, RowReader.PAGE_BYTES);
    }

    /**
     * Reads a primary-key bucket's rows in key order, from a view that has every write acknowledged
     * before this call. It holds two pages of about {@code pageBytes}, for which 1 MB is a good
     * size.
     */
    public RowReader newRowReader(
            TableInfo table, BucketId bucket, List<Column> columns, int pageBytes) {
        return newRowReader(
                table, bucket, List.of(new byte[0]), Optional.empty(), columns, pageBytes);
    }

    private RowReader newRowReader(
            TableInfo table,
            BucketId bucket,
            List<byte[]> keyPrefixes,
            Optional<byte[]> afterKey,
            List<Column> columns,
            int pageBytes) {
        requirePrimaryKey(table, "live rows");
        return new RowReader(
                new ViewPages(transport, table, bucket, keyPrefixes, columns, pageBytes),
                "the rows of " + bucket.describe(table.path()),
                afterKey,
                columns,
                new TableDecoder(transport, table, columns));
    }

    /** A lookuper whose rows have {@code columns}, in that order. */
    public Lookuper newLookuper(TableInfo table, List<Column> columns) {
        return newLookuper(table, table.schema().primaryKey(), columns);
    }

    /** Likewise by one of the table's {@link KeyPrefixes}, whose columns may be in any order. */
    public Lookuper newLookuper(TableInfo table, List<String> keyColumns, List<Column> columns) {
        requirePrimaryKey(table, "lookups");
        return new Lookuper(transport, table, keyColumns, columns, options);
    }

    /** Fails unfinished calls and ends every thread. Close writers first: this does not flush. */
    @Override
    public void close() {
        transport.close();
    }

    static void requirePrimaryKey(TableInfo table, String feature) {
        if (!table.schema().hasPrimaryKey()) {
            throw FlussLiteException.invalid(
                    "%s is a log table, and only a table with a primary key has %s. Scan its log"
                            + " instead.",
                    table.path(), feature);
        }
    }
}
