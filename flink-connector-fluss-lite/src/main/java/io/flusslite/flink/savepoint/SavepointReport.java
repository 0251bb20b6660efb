package io.flusslite.flink.savepoint;

import io.flusslite.common.protocol.SavepointMessages.Pinned;
import io.flusslite.common.table.TablePath;
import java.util.List;
import java.util.Optional;

/**
 * Whether a savepoint restores.
 *
 * @param checkedAtMillis by the server's clock, as all its times are
 * @param finding for the savepoint as a whole
 * @param pin present if the savepoint has just been pinned
 */
public record SavepointReport(
        String path,
        long checkpointId,
        long checkedAtMillis,
        Finding finding,
        List<OfSource> sources,
        Optional<Pinned> pin) {
    /**
     * One source.
     *
     * @param operator its name and uid where Flink stored them, or else its operator id
     * @param table absent if its state cannot be read
     * @param futurePartitions present if it needs the log of partitions that do not exist yet
     */
    public record OfSource(
            String operator,
            Optional<TablePath> table,
            Finding finding,
            List<OfBucket> buckets,
            Optional<Finding> futurePartitions) {}

    /**
     * One bucket of a source.
     *
     * @param partition absent in a table without partitions
     * @param position where the read is, in words
     */
    public record OfBucket(
            Optional<String> partition, int bucket, String position, Finding finding) {}

    public boolean restores() {
        return finding.verdict() != Verdict.CANNOT;
    }

    SavepointReport with(Pinned pinned) {
        return new SavepointReport(
                path, checkpointId, checkedAtMillis, finding, sources, Optional.of(pinned));
    }
}
