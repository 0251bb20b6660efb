package io.flusslite.testkit.junit;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.TableRow;
import io.flusslite.client.TableWriter;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.testkit.rows.RowSet;
import io.flusslite.testkit.rows.TableReader;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * A table of the running test. It goes by its name, so it stays good if the table is made anew, as
 * it is by a drill.
 *
 * <p>A <em>row</em> is a Java record, whose fields are matched to columns by name, ignoring case
 * and underscores; or a Flink {@link Row} or a {@link List} of {@link JavaValues}. Writes are
 * durable on return. An {@code assert} method looks once, and its {@code await} twin waits for a
 * job to catch up. Both fail with an {@link AssertionError} that shows the difference.
 */
@PublicApi
public final class TestTable {
    private final Supplier<Session> session;
    private final TablePath path;

    TestTable(Supplier<Session> session, TablePath path) {
        this.session = session;
        this.path = path;
    }

    public TablePath path() {
        return path;
    }

    /** The table as it is now. */
    public TableInfo info() {
        return client().admin().table(path);
    }

    // Writing

    /** Inserts or replaces one row of a primary-key table, with a value for each column. */
    public TestTable upsert(@Nullable Object... values) {
        return upsertAll(List.of(Arrays.asList(values)));
    }

    public TestTable upsert(Row... rows) {
        return upsertAll(Arrays.asList(rows));
    }

    public TestTable upsert(Record... rows) {
        return upsertAll(Arrays.asList(rows));
    }

    /** Much faster than a call for each row. If one does not fit the table, none is written. */
    public TestTable upsertAll(Collection<?> rows) {
        return write(
                requireKey("upsert", "Use append."), rows, GivenRows::values, TableWriter::upsert);
    }

    /** Adds one row to a log table, with a value for each column. */
    public TestTable append(@Nullable Object... values) {
        return appendAll(List.of(Arrays.asList(values)));
    }

    public TestTable append(Row... rows) {
        return appendAll(Arrays.asList(rows));
    }

    public TestTable append(Record... rows) {
        return appendAll(Arrays.asList(rows));
    }

    public TestTable appendAll(Collection<?> rows) {
        TableInfo table = info();
        if (table.schema().hasPrimaryKey()) {
            throw FlussLiteException.invalid(
                    "Cannot append to %s, which has a primary key. Use upsert.", path);
        }
        return write(table, rows, GivenRows::values, TableWriter::append);
    }

    /** Deletes the row, if any, that has these values in the primary key's columns. */
    public TestTable delete(@Nullable Object... key) {
        return deleteBy(
                List.of(Arrays.asList(key)),
                (given, values) -> given.keyValues(Arrays.asList(key)));
    }

    public TestTable delete(Row... rows) {
        return deleteAll(Arrays.asList(rows));
    }

    public TestTable delete(Record... rows) {
        return deleteAll(Arrays.asList(rows));
    }

    /** Takes whole rows, or rows with only the key's columns. */
    public TestTable deleteAll(Collection<?> rows) {
        return deleteBy(rows, GivenRows::key);
    }

    // What the server otherwise does in its own time

    /** Puts every write so far in a snapshot. Returns the newest of each bucket that has one. */
    public Map<BucketId, Snapshot> snapshot() {
        client().admin().snapshot(info());
        Map<BucketId, Snapshot> newest = new LinkedHashMap<>();
        snapshots().forEach((bucket, all) -> all.forEach(snapshot -> newest.put(bucket, snapshot)));
        return newest;
    }

    /** Puts every write so far in the remote log. */
    public TestTable tier() {
        client().admin().tier(info());
        return this;
    }

    // Reading

    /** In the order of their keys, or a log table's bucket by bucket. */
    public List<Row> rows() {
        TableInfo table = info();
        return new Contents(table.schema())
                .fold(asRows(new TableReader(client(), table).history()));
    }

    /** The log that is retained, bucket by bucket. */
    public List<Row> changelog() {
        return asRows(new TableReader(client(), info()).changelog());
    }

    /** Each bucket's snapshots that are not retired, oldest first. */
    public Map<BucketId, List<Snapshot>> snapshots() {
        Admin admin = client().admin();
        TableInfo table = info();
        Map<BucketId, List<Snapshot>> snapshots = new LinkedHashMap<>();
        admin.partitions(table).stream()
                .flatMap(partition -> table.buckets(partition.id()).stream())
                .forEach(bucket -> snapshots.put(bucket, admin.snapshots(bucket)));
        return snapshots;
    }

    /** The leases that hold anything of this table, oldest first. */
    public List<LeaseInfo> leases() {
        return client().admin().leases().stream()
                .filter(lease -> Lease.entries(lease, path).findAny().isPresent())
                .toList();
    }

    /** The ids of the snapshots that leases hold, for each bucket that has any. */
    public Map<BucketId, Set<Long>> leasedSnapshots() {
        Map<BucketId, Set<Long>> held = new LinkedHashMap<>();
        leases().stream()
                .flatMap(lease -> Lease.entries(lease, path))
                .forEach(
                        entry ->
                                entry.snapshotId()
                                        .ifPresent(
                                                id ->
                                                        held.computeIfAbsent(
                                                                        entry.bucket(),
                                                                        bucket -> new TreeSet<>())
                                                                .add(id)));
        return held;
    }

    // Asserting

    /** The table has exactly these rows, in any order. */
    public void assertRows(Object... rows) {
        assertRows(Arrays.asList(rows));
    }

    public void assertRows(Collection<?> rows) {
        TableInfo table = info();
        RowSet expected = new Contents(table.schema()).expectedRows(rows);
        RowSet actual = new TableReader(client(), table).rows();
        requireNone(
                "rows",
                expected.size(),
                actual.size(),
                actual.differenceFrom(expected).describe(Contents.SHOWN_KEYS));
    }

    public void awaitRows(Object... rows) {
        awaitRows(Arrays.asList(rows));
    }

    public void awaitRows(Collection<?> rows) {
        session.get().awaitWritten(() -> assertRows(rows));
    }

    /**
     * The log has exactly these changes, and those of each key in this order.
     *
     * @param changes each a {@link Change}, a {@link Row} of some kind, or another row for an
     *     insert
     */
    public void assertChangelog(Object... changes) {
        assertChangelog(Arrays.asList(changes));
    }

    public void assertChangelog(Collection<?> changes) {
        List<Row> actual = changelog();
        requireNone(
                "changes",
                changes.size(),
                actual.size(),
                new Contents(info().schema())
                        .changelogDifference(changes, actual)
                        .describe(Contents.SHOWN_KEYS));
    }

    public void awaitChangelog(Object... changes) {
        awaitChangelog(Arrays.asList(changes));
    }

    public void awaitChangelog(Collection<?> changes) {
        session.get().awaitWritten(() -> assertChangelog(changes));
    }

    /** Exactly these leases hold anything of the table. With no argument, none does. */
    public void assertLeases(Lease... expected) {
        List<LeaseInfo> actual = leases();
        requireNone(
                "leases",
                expected.length,
                actual.size(),
                Lease.differences(List.of(expected), actual, path));
    }

    public void awaitLeases(Lease... expected) {
        session.get().await(() -> assertLeases(expected));
    }

    @Override
    public String toString() {
        return path.toString();
    }

    private void requireNone(String what, int expected, int actual, List<String> differences) {
        if (!differences.isEmpty()) {
            throw new AssertionError(
                    "The %s of %s differ (expected %d, found %d):\n  %s"
                            .formatted(
                                    what,
                                    path,
                                    expected,
                                    actual,
                                    String.join("\n  ", differences)));
        }
    }

    private TestTable deleteBy(
            Collection<?> rows, BiFunction<GivenRows, Object, List<@Nullable Object>> key) {
        return write(requireKey("delete", "Its rows only expire."), rows, key, TableWriter::delete);
    }

    private TestTable write(
            TableInfo table,
            Collection<?> rows,
            BiFunction<GivenRows, Object, List<@Nullable Object>> convert,
            BiConsumer<TableWriter, @Nullable Object[]> write) {
        GivenRows given = new GivenRows(table.schema());
        try {
            List<List<@Nullable Object>> converted =
                    rows.stream().map(row -> convert.apply(given, row)).toList();
            try (TableWriter writer = client().newWriter(table)) {
                converted.forEach(values -> write.accept(writer, values.toArray()));
            }
        } catch (FlussLiteException e) {
            throw e.during("Cannot write to " + path);
        }
        return this;
    }

    private TableInfo requireKey(String action, String advice) {
        TableInfo table = info();
        if (!table.schema().hasPrimaryKey()) {
            throw FlussLiteException.invalid(
                    "Cannot %s in %s, which has no primary key. %s", action, path, advice);
        }
        return table;
    }

    private static List<Row> asRows(Map<BucketId, List<TableRow>> buckets) {
        return buckets.values().stream().flatMap(List::stream).map(Contents::asRow).toList();
    }

    private FlussLiteClient client() {
        return session.get().client();
    }
}
