package io.flusslite.flink.source;

import io.flusslite.common.api.PublicApi;

/** How finely a source applies its filter. Each level does what those before it do. */
@PublicApi
public enum Filtering {
    /** It leaves out whole partitions, and in a bounded read also buckets and keys. */
    PARTITIONS,
    /** It also skips batches of the log by their statistics. Their rows then move no watermark. */
    BATCHES,
    /** It emits only rows that match. */
    ROWS
}
