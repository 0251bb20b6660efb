package io.flusslite.e2e;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * A source whose readers are polled only while a {@link Recording}'s allowance of rows lasts. The
 * count is exact for a reader that emits at most one row in each poll.
 */
record HeldSource<T, S extends SourceSplit, C>(Source<T, S, C> source, int recording)
        implements Source<T, S, C> {
    /** More than any test emits, and far from overflow. */
    static final long UNLIMITED = Long.MAX_VALUE / 2;

    private static final Executor SOON =
            CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS, Runnable::run);

    @Override
    public SourceReader<T, S> createReader(SourceReaderContext context) throws Exception {
        return new HeldReader<>(source.createReader(context), Recording.allowance(recording));
    }

    @Override
    public Boundedness getBoundedness() {
        return source.getBoundedness();
    }

    @Override
    public SplitEnumerator<S, C> createEnumerator(SplitEnumeratorContext<S> context)
            throws Exception {
        return source.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<S, C> restoreEnumerator(SplitEnumeratorContext<S> context, C state)
            throws Exception {
        return source.restoreEnumerator(context, state);
    }

    @Override
    public SimpleVersionedSerializer<S> getSplitSerializer() {
        return source.getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<C> getEnumeratorCheckpointSerializer() {
        return source.getEnumeratorCheckpointSerializer();
    }

    private static final class HeldReader<T, S extends SourceSplit> implements SourceReader<T, S> {
        private final SourceReader<T, S> reader;
        private final AtomicLong allowance;
        private long emitted;
        private boolean held;

        HeldReader(SourceReader<T, S> reader, AtomicLong allowance) {
            this.reader = reader;
            this.allowance = allowance;
        }

        @Override
        public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
            // The row is paid for first, so that two readers cannot both emit the last one.
            long before = allowance.getAndUpdate(left -> left > 0 ? left - 1 : left);
            held = before <= 0;
            if (held) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            emitted = 0;
            try {
                return reader.pollNext(new CountingOutput(output, output));
            } finally {
                if (before < UNLIMITED / 2) {
                    allowance.addAndGet(1 - emitted);
                }
            }
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return held ? CompletableFuture.runAsync(() -> {}, SOON) : reader.isAvailable();
        }

        @Override
        public void start() {
            reader.start();
        }

        @Override
        public List<S> snapshotState(long checkpointId) {
            return reader.snapshotState(checkpointId);
        }

        @Override
        public void addSplits(List<S> splits) {
            reader.addSplits(splits);
        }

        @Override
        public void notifyNoMoreSplits() {
            reader.notifyNoMoreSplits();
        }

        @Override
        public void handleSourceEvents(SourceEvent event) {
            reader.handleSourceEvents(event);
        }

        @Override
        public void notifyCheckpointComplete(long checkpointId) throws Exception {
            reader.notifyCheckpointComplete(checkpointId);
        }

        @Override
        public void notifyCheckpointAborted(long checkpointId) throws Exception {
            reader.notifyCheckpointAborted(checkpointId);
        }

        @Override
        public void pauseOrResumeSplits(Collection<String> pause, Collection<String> resume) {
            reader.pauseOrResumeSplits(pause, resume);
        }

        @Override
        public void close() throws Exception {
            reader.close();
        }

        /** Counts what goes to the reader's own output, or to that of one of its splits. */
        private final class CountingOutput implements ReaderOutput<T> {
            private final ReaderOutput<T> parent;
            private final SourceOutput<T> target;

            CountingOutput(ReaderOutput<T> parent, SourceOutput<T> target) {
                this.parent = parent;
                this.target = target;
            }

            @Override
            public void collect(T row) {
                emitted++;
                target.collect(row);
            }

            @Override
            public void collect(T row, long timestamp) {
                emitted++;
                target.collect(row, timestamp);
            }

            @Override
            public void emitWatermark(Watermark watermark) {
                target.emitWatermark(watermark);
            }

            @Override
            public void markIdle() {
                target.markIdle();
            }

            @Override
            public void markActive() {
                target.markActive();
            }

            @Override
            public SourceOutput<T> createOutputForSplit(String splitId) {
                return new CountingOutput(parent, parent.createOutputForSplit(splitId));
            }

            @Override
            public void releaseOutputForSplit(String splitId) {
                parent.releaseOutputForSplit(splitId);
            }
        }
    }
}
