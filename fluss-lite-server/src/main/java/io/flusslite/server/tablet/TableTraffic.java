package io.flusslite.server.tablet;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.protocol.UsageMessages.Traffic;
import io.flusslite.server.response.Response;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/**
 * What clients have written to and read from one table on this node. Any thread counts, without a
 * lock.
 */
public final class TableTraffic {
    /** How often {@link #sample} must run. A rate is the mean over one to two of these. */
    public static final Duration SAMPLE_INTERVAL = Duration.ofSeconds(5);

    private record Sample(long atMillis, Traffic total) {}

    private final LongAdder rowsWritten = new LongAdder();
    private final LongAdder bytesWritten = new LongAdder();
    private final LongAdder rowsRead = new LongAdder();
    private final LongAdder bytesRead = new LongAdder();
    private final LongAdder lookups = new LongAdder();
    private Sample older;
    private Sample newer;

    TableTraffic(long nowMillis) {
        older = new Sample(nowMillis, Traffic.NONE);
        newer = older;
    }

    void wrote(ByteBuffer batches) {
        rowsWritten.add(Batch.countRows(batches));
        bytesWritten.add(batches.remaining());
    }

    void read(List<ByteBuffer> payload) {
        for (ByteBuffer batches : payload) {
            rowsRead.add(Batch.countRows(batches));
            bytesRead.add(batches.remaining());
        }
    }

    <M> Response<M> read(Response<M> response) {
        read(response.payload());
        return response;
    }

    <M> Response<M> lookedUp(int keys, Response<M> response) {
        lookups.add(keys);
        return read(response);
    }

    Traffic total() {
        return new Traffic(
                rowsWritten.doubleValue(),
                bytesWritten.doubleValue(),
                rowsRead.doubleValue(),
                bytesRead.doubleValue(),
                lookups.doubleValue());
    }

    synchronized void sample(long nowMillis) {
        older = newer;
        newer = new Sample(nowMillis, total());
    }

    /** A table's first write is spread over a whole interval, or its rate would have no bound. */
    synchronized Traffic perSecond(long nowMillis) {
        long millis = Math.max(nowMillis - older.atMillis(), SAMPLE_INTERVAL.toMillis());
        return total().plus(older.total().times(-1)).times(1000.0 / millis);
    }
}
