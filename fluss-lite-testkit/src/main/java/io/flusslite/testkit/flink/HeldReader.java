package io.flusslite.testkit.flink;

import io.flusslite.flink.source.SplitPositions;
import io.flusslite.flink.source.state.Split;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;

/**
 * Polls a reader only while its {@link Hold} is open. All but the hold's calls are on the task's
 * thread.
 */
final class HeldReader<T, S extends SourceSplit> implements SourceReader<T, S> {
    private final SourceReader<T, S> reader;
    private final Hold hold;
    private volatile CompletableFuture<Void> available = new CompletableFuture<>();
    private volatile List<Split> positions = List.of();
    private volatile boolean held;
    private volatile boolean failing;
    private long emitted;

    HeldReader(SourceReader<T, S> reader, Hold hold) {
        this.reader = reader;
        this.hold = hold;
    }

    List<Split> positions() {
        return positions;
    }

    void wake() {
        available.complete(null);
    }

    void wakeIfHeld() {
        if (held) {
            wake();
        }
    }

    void fail() {
        failing = true;
        wake();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
        if (failing) {
            throw new IllegalStateException("The test makes this task fail.");
        }
        held = !hold.beginPoll();
        if (held) {
            publishPositions();
            return InputStatus.NOTHING_AVAILABLE;
        }
        long before = emitted;
        try {
            InputStatus status = reader.pollNext(new CountingOutput(output, output));
            if (status != InputStatus.MORE_AVAILABLE || !hold.isUnlimited()) {
                publishPositions();
            }
            return status;
        } finally {
            hold.endPoll(emitted - before);
        }
    }

    /** The future is in place before the conditions are read, so no wake-up falls between them. */
    @Override
    public CompletableFuture<Void> isAvailable() {
        if (available.isDone()) {
            available = new CompletableFuture<>();
        }
        CompletableFuture<Void> next = available;
        if (failing || (held && hold.isOpen())) {
            next.complete(null);
        } else if (!held) {
            reader.isAvailable().thenRun(() -> next.complete(null));
        }
        return next;
    }

    @Override
    public void start() {
        reader.start();
        hold.onStart(this);
    }

    @Override
    public void addSplits(List<S> splits) {
        reader.addSplits(splits);
        publishPositions();
    }

    @Override
    public List<S> snapshotState(long checkpointId) {
        return reader.snapshotState(checkpointId);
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
        hold.onClose(this);
        reader.close();
    }

    private void publishPositions() {
        if (reader instanceof SplitPositions ours) {
            positions = ours.positions();
        }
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
        public void emitWatermark(org.apache.flink.api.common.eventtime.Watermark watermark) {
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
