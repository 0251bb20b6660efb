package io.flusslite.server.replication;

/**
 * Where a log ends. Of two replicas' logs, the higher has every committed record of the lower.
 *
 * @param epoch that of the last record, or {@link Epochs#NONE}
 */
public record LogEnd(int epoch, long offset) implements Comparable<LogEnd> {
    /** Of a log that cannot be read. It is below every other. */
    public static final LogEnd DAMAGED = new LogEnd(Epochs.NONE, -1);

    @Override
    public int compareTo(LogEnd other) {
        return epoch != other.epoch
                ? Integer.compare(epoch, other.epoch)
                : Long.compare(offset, other.offset);
    }

    @Override
    public String toString() {
        return epoch + "@" + offset;
    }
}
