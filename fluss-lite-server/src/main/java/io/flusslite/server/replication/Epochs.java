package io.flusslite.server.replication;

import java.util.List;

/**
 * Which leader wrote which part of a log. An epoch has one writer, so two logs that have a record
 * of the same epoch at the same offset are the same up to there.
 *
 * @param starts rising. What lies before the first counts as written in {@link #NONE}.
 */
public record Epochs(List<Start> starts, long endOffset) {
    public static final int NONE = -1;

    /** The first offset that a leader wrote. */
    public record Start(int epoch, long startOffset) {}

    public LogEnd end() {
        return endOf(Integer.MAX_VALUE);
    }

    /** Where this log would end without the records of epochs above the given one. */
    public LogEnd endOf(int epoch) {
        long end = endOffset;
        for (int i = starts.size() - 1; i >= 0; i--) {
            if (starts.get(i).epoch() <= epoch) {
                return new LogEnd(starts.get(i).epoch(), end);
            }
            end = starts.get(i).startOffset();
        }
        return new LogEnd(NONE, end);
    }

    /** Whether a log that ends so is a prefix of this one. */
    public boolean continues(LogEnd other) {
        LogEnd own = endOf(other.epoch());
        return own.epoch() == other.epoch() && own.offset() >= other.offset();
    }
}
