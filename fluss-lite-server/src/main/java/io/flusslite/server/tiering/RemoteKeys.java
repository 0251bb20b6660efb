package io.flusslite.server.tiering;

import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.segment.SegmentKeys;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Scope;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where things lie in the remote store, whose root is a folder named after the installation's id.
 *
 * <pre>
 * log/TABLE/PARTITION/BUCKET/   segments (see {@link SegmentKeys}), and ID.manifest
 * kv/TABLE/PARTITION/BUCKET/    UPLOAD/FILE, the files of snapshots
 * staged/TABLE/                 see {@link StagedRows}
 * </pre>
 */
public final class RemoteKeys {
    /** The first level of staged rows' keys. */
    public static final String STAGED = "staged";

    /** The first level of every key. */
    public static final List<String> TOPS = List.of("log", "kv", STAGED);

    private static final Pattern OF_A_BUCKET =
            Pattern.compile("(?:log|kv)/(\\d{1,18})/(\\d{1,18})/(\\d{1,9})/.+");

    private RemoteKeys() {}

    public static String log(BucketId bucket) {
        return "log/" + Scope.path(bucket);
    }

    public static String snapshots(BucketId bucket) {
        return "kv/" + Scope.path(bucket);
    }

    /** The prefixes of everything that a table or partition has. */
    public static List<String> all(Scope scope) {
        String log = "log/" + scope.path();
        String snapshots = "kv/" + scope.path();
        return scope.partitionId().isPresent()
                ? List.of(log, snapshots)
                : List.of(log, snapshots, staged(scope.tableId()));
    }

    public static boolean isStaged(String key) {
        return key.startsWith(STAGED + "/");
    }

    static String staged(long tableId) {
        return STAGED + "/" + tableId;
    }

    static String newManifest(BucketId bucket) {
        return log(bucket) + "/" + UUID.randomUUID() + ".manifest";
    }

    /** A manifest's own key, and those of all its segments. */
    static Set<String> namedBy(BucketId bucket, String manifestKey, Manifest manifest) {
        Set<String> keys = new HashSet<>(Set.of(manifestKey));
        manifest.segments()
                .forEach(segment -> keys.addAll(new SegmentKeys(log(bucket), segment.id()).all()));
        return keys;
    }

    /** Empty for a key that is not of this layout. */
    static Optional<BucketId> bucketOf(String key) {
        Matcher parts = OF_A_BUCKET.matcher(key);
        return parts.matches()
                ? Optional.of(
                        new BucketId(
                                Long.parseLong(parts.group(1)),
                                Long.parseLong(parts.group(2)),
                                Integer.parseInt(parts.group(3))))
                : Optional.empty();
    }
}
