package io.flusslite.flink.source.state;

import java.util.Optional;

/**
 * Says which snapshot a range of keys was emitted from. Their changes below its offset were part of
 * those rows, and must not be emitted again.
 *
 * @param lastKey the end of the range, which begins after the previous floor's; absent for the rest
 */
public record Floor(Optional<Key> lastKey, long offset) {
    public boolean reaches(Key key) {
        return lastKey.isEmpty() || key.compareTo(lastKey.get()) <= 0;
    }
}
