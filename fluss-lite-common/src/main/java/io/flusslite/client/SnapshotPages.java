package io.flusslite.client;

import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The pages of a stored snapshot. */
record SnapshotPages(Transport transport, BucketId bucket, long snapshotId, List<Column> columns)
        implements Pages {
    @Override
    public CompletableFuture<Encoded> request(Optional<byte[]> afterKey, CallGroup calls) {
        DataMessages.ReadSnapshot request =
                new DataMessages.ReadSnapshot(
                        bucket,
                        snapshotId,
                        afterKey,
                        Column.ids(columns).stream().distinct().toList(),
                        RowReader.PAGE_BYTES);
        return calls.add(transport.exchange(Api.READ_SNAPSHOT, request, List.of()))
                .thenApply(page -> new Encoded(page.payload(), page.message().continueAfterKey()));
    }
}
