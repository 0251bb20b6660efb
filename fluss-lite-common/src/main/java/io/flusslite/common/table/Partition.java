package io.flusslite.common.table;

import io.flusslite.common.api.PublicApi;
import java.util.List;

/**
 * A set of buckets that is added and dropped as one. An unpartitioned table has exactly one, {@link
 * #WHOLE_TABLE}, so that no code needs a second path for it.
 *
 * @param id never reused
 * @param values one for each column of the partition key, as {@link PartitionValues} writes them
 */
@PublicApi
public record Partition(long id, List<String> values) {
    public static final Partition WHOLE_TABLE = new Partition(0, List.of());

    public Partition {
        values = List.copyOf(values);
    }
}
