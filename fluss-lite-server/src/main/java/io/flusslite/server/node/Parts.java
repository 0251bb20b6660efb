package io.flusslite.server.node;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a process has opened. It is closed in the reverse order, whatever fails. */
final class Parts implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Parts.class);

    private final Deque<Closeable> parts = new ArrayDeque<>();

    /** Moves a part, so that it closes before all that are here now. */
    synchronized void closeFirst(Closeable part) {
        parts.removeLastOccurrence(part);
        parts.push(part);
    }

    synchronized <T extends Closeable> T add(T part) {
        parts.push(part);
        return part;
    }

    void onClose(Closeable action) {
        add(action);
    }

    @Override
    public synchronized void close() {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (IOException | RuntimeException e) {
                LOG.warn("A part did not stop cleanly. The next start recovers it.", e);
            }
        }
    }
}
