package io.flusslite.server.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.control.Scope;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Optional;

/**
 * Where each piece of metadata lives.
 *
 * <pre>
 * /databases/NAME
 * /views/VIEW                         by id, so that a rename is one write
 * /tables/TABLE                       and its partitions: /tables/TABLE/PARTITION
 * /histories/TABLE/PARTITION/BUCKET   log start and snapshots
 * /manifests/TABLE/PARTITION/BUCKET   the pointer to the remote log's manifest
 * /leases/NAME@RUN
 * /dropped/TABLE[-PARTITION]          the drop itself; what it names is removed afterwards
 * /assignments/TABLE/PARTITION/BUCKET replicas, leader, epoch and in-sync set
 * /nodes/ID                           with the ephemeral child /nodes/ID/live
 * /election, /coordinator             the latch, and the epoch whose version fences its winner
 * /accounts, /node-secret            the users, and what nodes log in with
 * /partition-id, /installation, /sweep
 * </pre>
 */
final class Layout {
    static final String DATABASES = "/databases";
    static final String TABLES = "/tables";
    static final String VIEWS = "/views";
    static final String HISTORIES = "/histories";
    static final String MANIFESTS = "/manifests";
    static final String LEASES = "/leases";
    static final String DROPPED = "/dropped";
    static final String ASSIGNMENTS = "/assignments";
    static final String NODES = "/nodes";
    static final String ELECTION = "/election";
    static final String COORDINATOR = "/coordinator";
    static final String PARTITION_ID = "/partition-id";
    static final String INSTALLATION = "/installation";
    static final String SWEEP = "/sweep";
    static final String ACCOUNTS = "/accounts";
    static final String NODE_SECRET = "/node-secret";

    /** How far below its top a bucket's znode lies. */
    static final int BUCKET_LEVELS = 3;

    private Layout() {}

    static String node(int id) {
        return NODES + "/" + id;
    }

    static String live(int id) {
        return node(id) + "/live";
    }

    static String assignment(BucketId bucket) {
        return ASSIGNMENTS + "/" + Scope.path(bucket);
    }

    /** A path's first level. */
    static String top(String path) {
        int end = path.indexOf('/', 1);
        return end < 0 ? path : path.substring(0, end);
    }

    /** The bucket of an assignment, history or pointer. */
    static BucketId bucket(String path) {
        String[] names = path.split("/", -1);
        return new BucketId(
                Long.parseLong(names[2]), Long.parseLong(names[3]), Integer.parseInt(names[4]));
    }

    /** What an {@link #entry} is for. */
    static Scope scope(String path) {
        String[] names = path.split("/", -1);
        long tableId = Long.parseLong(names[2]);
        return names.length == 3
                ? Scope.table(tableId)
                : Scope.partition(tableId, Long.parseLong(names[3]));
    }

    /** The znode that a {@link Mirror} must read when this one changes, if any. */
    static Optional<String> mirrored(String path) {
        String[] names = path.split("/", -1);
        int levels = names.length - 2;
        boolean isRecord =
                switch (top(path)) {
                    case COORDINATOR, ACCOUNTS -> true;
                    case NODES, TABLES, DROPPED -> levels > 0;
                    case ASSIGNMENTS, HISTORIES, MANIFESTS -> levels == BUCKET_LEVELS;
                    default -> false;
                };
        if (!isRecord) {
            return Optional.empty();
        }
        return Optional.of(NODES.equals(top(path)) ? NODES + "/" + names[2] : path);
    }

    static String database(String name) {
        return DATABASES + "/" + escape(name);
    }

    static String view(long id) {
        return VIEWS + "/" + id;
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
