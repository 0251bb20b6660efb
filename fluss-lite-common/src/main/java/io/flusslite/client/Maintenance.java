package io.flusslite.client;

import io.flusslite.client.transport.Futures;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.MaintenanceMessages;
import io.flusslite.common.table.BucketId;
import java.util.List;
import java.util.UUID;

/** Verifies and backs up what a server stores. Every method blocks. Thread-safe. */
public final class Maintenance {
    private final Transport transport;

    Maintenance(Transport transport) {
        this.transport = transport;
    }

    /** Has a node read one tier of a bucket to its end. */
    public MaintenanceMessages.Verified verify(
            BucketId bucket, MaintenanceMessages.Tier tier, int node) {
        var request = new MaintenanceMessages.Verify(UUID.randomUUID(), bucket, tier, node);
        MaintenanceMessages.Verified answer;
        do {
            answer = call(Api.VERIFY, request);
        } while (!answer.done());
        return answer;
    }

    /** Checks that every lease can be read, and that the snapshots which it holds exist. */
    public MaintenanceMessages.Verified verifyLeases() {
        return call(Api.VERIFY_LEASES, new Empty());
    }

    /** Fixes what a backup holds. The server deletes nothing until {@link #endBackup}. */
    public MaintenanceMessages.BackupContents beginBackup(UUID id) {
        return call(Api.BEGIN_BACKUP, new MaintenanceMessages.BackupId(id));
    }

    /** At least one byte, from a position within a file of the backup. */
    public byte[] readBackup(UUID id, int file, long position) {
        var request = new MaintenanceMessages.ReadBackup(id, file, position);
        return Futures.await(transport.exchange(Api.READ_BACKUP, request, List.of())).payload();
    }

    public void endBackup(UUID id) {
        call(Api.END_BACKUP, new MaintenanceMessages.BackupId(id));
    }

    private <Q, R> R call(Api<Q, R> api, Q request) {
        return Futures.await(transport.call(api, request));
    }
}
