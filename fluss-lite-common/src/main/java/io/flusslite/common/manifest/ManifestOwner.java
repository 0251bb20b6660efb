package io.flusslite.common.manifest;

import java.util.Optional;
import java.util.OptionalLong;

/** The bucket whose log a manifest describes. An unpartitioned table has no partition here. */
public record ManifestOwner(
        String database,
        String table,
        Optional<String> partitionName,
        long tableId,
        OptionalLong partitionId,
        int bucket) {}
