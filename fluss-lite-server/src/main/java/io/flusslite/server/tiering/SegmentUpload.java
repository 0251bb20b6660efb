package io.flusslite.server.tiering;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.segment.SegmentDirectory;
import io.flusslite.common.segment.SegmentKeys;
import io.flusslite.common.segment.Stripe;
import io.flusslite.server.log.LogView;
import io.flusslite.server.remote.RemoteStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Copies one sealed segment to the remote store, a stripe at a time, verifying each batch. */
final class SegmentUpload extends InputStream {
    private final LogView log;
    private final List<Stripe> stripes = new ArrayList<>();
    private ByteBuffer pending = ByteBuffer.allocate(0);
    private long nextOffset;

    private SegmentUpload(LogView.Sealed segment) {
        log = segment.view();
        nextOffset = log.startOffset();
    }

    static RemoteSegment upload(LogView.Sealed segment, SegmentKeys keys, RemoteStore store)
            throws IOException {
        long bytes = Files.size(segment.file());
        SegmentUpload content = new SegmentUpload(segment);
        store.upload(content, bytes, keys.data());
        store.write(keys.directory(), new SegmentDirectory(content.stripes).encode());
        store.write(keys.state(), Files.readAllBytes(segment.stateAtEnd()));
        Stripe last = content.stripes.get(content.stripes.size() - 1);
        return RemoteSegment.whole(
                keys.segmentId(),
                segment.view().startOffset(),
                last.endOffset(),
                last.lastCommitTimeMillis(),
                bytes);
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, pending.remaining());
        pending.get(into, from, count);
        return count;
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? pending.get() & 0xFF : -1;
    }

    private boolean hasMore() throws IOException {
        if (!pending.hasRemaining() && nextOffset < log.endOffset()) {
            List<ByteBuffer> batches =
                    log.read(nextOffset, LogView.ReadLimit.about(Stripe.TARGET_BYTES));
            Stripe.Encoded encoded = Stripe.encode(batches.stream().map(Batch::read).toList());
            stripes.add(encoded.stripe());
            pending = ByteBuffer.wrap(encoded.bytes());
            nextOffset = encoded.stripe().endOffset();
        }
        return pending.hasRemaining();
    }
}
