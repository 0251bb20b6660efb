package io.flusslite.flink.source;

import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.reader.Chunk;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The chunks of one fetch. The fetcher thread fills it, and then the task thread walks it. */
final class FetchResult implements RecordsWithSplitIds<RowData> {
    private final ChunkEmitter<?> emitter;
    private final Queue<Fetched> chunks = new ArrayDeque<>();
    private final Set<String> finished = new HashSet<>();

    private record Fetched(Chunk chunk, int encodedBytes, long atMillis) {}

    FetchResult(ChunkEmitter<?> emitter) {
        this.emitter = emitter;
    }

    void add(Chunk chunk, int encodedBytes) {
        chunks.add(new Fetched(chunk, encodedBytes, System.currentTimeMillis()));
    }

    void finish(BucketId bucket) {
        finished.add(FlussLiteSplit.idOf(bucket));
    }

    boolean isEmpty() {
        return chunks.isEmpty() && finished.isEmpty();
    }

    @Override
    public @Nullable String nextSplit() {
        Fetched next = chunks.poll();
        if (next == null) {
            emitter.onFetchEnd();
            return null;
        }
        emitter.begin(next.chunk(), next.encodedBytes(), next.atMillis());
        return FlussLiteSplit.idOf(next.chunk().bucket());
    }

    @Override
    public @Nullable RowData nextRecordFromSplit() {
        return emitter.nextRow();
    }

    @Override
    public Set<String> finishedSplits() {
        return finished;
    }
}
