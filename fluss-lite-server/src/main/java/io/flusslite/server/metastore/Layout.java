package io.flusslite.server.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.protocol.LeaseMessages.LeaseId;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Scope;
import java.net.URLDecoder;
import java.net.URLEncoder;

/**
 * Where each piece of metadata lives.
 *
 * <pre>
 * /databases/NAME
 * /tables/TABLE                       and its partitions: /tables/TABLE/PARTITION
 * /histories/TABLE/PARTITION/BUCKET   log start and snapshots
 * /manifests/TABLE/PARTITION/BUCKET   the pointer to the remote log's manifest
 * /leases/NAME@RUN
 * /dropped/TABLE[-PARTITION]          the drop itself; what it names is removed afterwards
 * /leader-epoch                       its version is the epoch
 * /partition-id, /installation, /sweep
 * </pre>
 */
final class Layout {
    static final String DATABASES = "/databases";
    static final String TABLES = "/tables";
    static final String HISTORIES = "/histories";
    static final String MANIFESTS = "/manifests";
    static final String LEASES = "/leases";
    static final String DROPPED = "/dropped";
    static final String LEADER_EPOCH = "/leader-epoch";
    static final String PARTITION_ID = "/partition-id";
    static final String INSTALLATION = "/installation";
    static final String SWEEP = "/sweep";

    private Layout() {}

    static String database(String name) {
        return DATABASES + "/" + escape(name);
    }

    static String entry(Scope scope) {
        return TABLES + "/" + scope.path();
    }

    static String dropped(Scope scope) {
        return DROPPED + "/" + scope.path().replace('/', '-');
    }

    static String history(BucketId bucket) {
        return HISTORIES + "/" + Scope.path(bucket);
    }

    static String manifest(BucketId bucket) {
        return MANIFESTS + "/" + Scope.path(bucket);
    }

    static String lease(LeaseId id) {
        return LEASES + "/" + escape(id.name()) + "@" + escape(id.run());
    }

    static LeaseId leaseId(String name) {
        int at = name.indexOf('@');
        return new LeaseId(
                URLDecoder.decode(name.substring(0, at), UTF_8),
                URLDecoder.decode(name.substring(at + 1), UTF_8));
    }

    /** A znode's name for any text. It has no '@', which therefore can join two. */
    private static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace(".", "%2E");
    }
}
