package io.flusslite.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.Leases;
import io.flusslite.client.RowReader;
import io.flusslite.client.TableRow;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.LeaseMessages.Acquire;
import io.flusslite.common.protocol.LeaseMessages.BucketSnapshot;
import io.flusslite.common.protocol.LeaseMessages.Want;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.DataType;
import io.flusslite.e2e.Testbed;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class SnapshotIT extends ClientFixture {
    private static final LeaseId LEASE = new LeaseId("reader", "1");

    @Test
    void aSnapshotIsReadInKeyOrderAfterAnyKeyAndIgnoresLaterWrites() {
        TableInfo table = keyedTable(1);
        insert(table, -50_000, 50_000);
        Snapshot snapshot = lease(table, 100_000);
        insert(table, 50_000, 50_010);

        assertThat(snapshot.rowCount()).isEqualTo(100_000);
        assertThat(ids(rows(table, snapshot, Optional.empty()))).isEqualTo(range(-50_000, 50_000));
        for (long after : List.of(Long.MIN_VALUE, -1L, 49_998L, 49_999L, 60_000L)) {
            assertThat(ids(rows(table, snapshot, Optional.of(key(table, after)))))
                    .as("after %d", after)
                    .isEqualTo(range(Math.max(after + 1, -50_000), 50_000));
        }
    }

    @Test
    void aSnapshotLastsAsLongAsItsLease() {
        TableInfo table = keyedTable(1);
        BucketId bucket = bucket(table, 0);
        Leases leases = bed.client().leases();
        insert(table, 0, 2);
        Snapshot held = lease(table, 2);
        insert(table, 2, 3);
        Testbed.eventually()
                .until(() -> admin().snapshots(bucket).stream().anyMatch(s -> s.logOffset() == 3));

        assertThat(leases.renew(new LeaseMessages.Renew(LEASE, List.of())).join().known()).isTrue();
        assertThat(texts(rows(table, held, Optional.empty())))
                .containsExactly("+I[0, r]", "+I[1, r]");

        leases.release(
                        new LeaseMessages.Release(
                                LEASE, List.of(new BucketSnapshot(bucket, held.id()))))
                .join();
        Testbed.eventually().until(() -> !admin().snapshots(bucket).contains(held));
        assertFails(
                () -> rows(table, held, Optional.empty()),
                ErrorCode.SNAPSHOT_NOT_FOUND,
                "snapshot " + held.id() + " of bucket 0 of " + table.path());

        leases.close(new LeaseMessages.Close(LEASE, OptionalLong.of(5))).join();
        assertThat(bed.leases()).singleElement().matches(LeaseInfo::closed);
        leases.letGo(new LeaseMessages.LetGo(LEASE, 5)).join();
        assertThat(bed.leases()).isEmpty();
    }

    private Snapshot lease(TableInfo table, long offset) {
        bed.client().admin().snapshot(table);
        Acquire request =
                new Acquire(
                        LEASE,
                        "a test",
                        OptionalLong.empty(),
                        List.of(Want.current(bucket(table, 0), offset)));
        return Testbed.eventually()
                .until(
                        () ->
                                bed.client()
                                        .leases()
                                        .acquire(request)
                                        .join()
                                        .grants()
                                        .get(0)
                                        .snapshot(),
                        Optional::isPresent)
                .orElseThrow();
    }

    private List<TableRow> rows(TableInfo table, Snapshot snapshot, Optional<byte[]> afterKey) {
        List<Column> columns = columns(table, "id", "region");
        List<TableRow> rows = new ArrayList<>();
        try (RowReader reader =
                bed.client()
                        .newSnapshotReader(
                                table, bucket(table, 0), snapshot.id(), afterKey, columns)) {
            RowReader.Page page;
            do {
                page = reader.poll(Testbed.PATIENCE).orElseThrow();
                rows.addAll(page.asRows(columns));
            } while (!page.last());
        }
        return rows;
    }

    private static byte[] key(TableInfo table, long id) {
        RowBatch row = new RowBatch(List.of(DataType.BIGINT));
        JavaValues.append(row.column(0), DataType.BIGINT, id);
        return new KeyEncoder(columns(table, "id"), List.of("id")).encode(row, 0);
    }
}
