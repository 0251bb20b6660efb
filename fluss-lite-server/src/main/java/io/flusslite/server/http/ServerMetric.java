package io.flusslite.server.http;

import java.util.List;
import java.util.Locale;

/** Every metric of a node, by the name that Prometheus sees. A counter's ends in TOTAL. */
public enum ServerMetric {
    WRITTEN_ROWS_TOTAL(
            "Rows in acknowledged writes, repeats included. Staged rows count at their commit.",
            "database",
            "table"),
    WRITTEN_BYTES_TOTAL("The encoded size of acknowledged writes.", "database", "table"),
    READ_ROWS_TOTAL(
            "Rows sent to clients, from the log, snapshots, live rows and lookups. Direct reads of the remote tier are not seen.",
            "database",
            "table"),
    READ_BYTES_TOTAL("The encoded size of the rows sent to clients.", "database", "table"),
    LOOKUPS_TOTAL("Keys and prefixes looked up.", "database", "table"),
    ROWS(
            "Live rows, or a log table's retained records, in the buckets that the node leads. Absent while one cannot be counted.",
            "database",
            "table"),
    REMOTE_BYTES(
            "The remote log of the buckets that the node leads. Absent while one cannot be measured.",
            "database",
            "table"),
    SNAPSHOT_BYTES(
            "The snapshots of the buckets that the node leads, with each shared file once.",
            "database",
            "table"),
    LOCAL_BYTES(
            "Logs and stores on the node's disk, also of buckets that it follows.",
            "database",
            "table"),
    TIERING_BACKLOG_BYTES(
            "Ended segments that are not yet in the remote tier.", "database", "table"),
    LEASES("Leases that hold part of the table. Only on the coordinator.", "database", "table"),
    LEASED_SNAPSHOTS("Snapshots that a lease holds. Only on the coordinator.", "database", "table"),
    LEASE_HELD_BYTES(
            "Snapshot files and log that are kept only for leases. Only on the coordinator.",
            "database",
            "table"),
    LEASE_OLDEST_AGE_SECONDS(
            "The age of the oldest lease. Only on the coordinator.", "database", "table"),
    REQUESTS_TOTAL("Requests answered, those between nodes too.", "call"),
    REQUEST_ERRORS_TOTAL(
            "Requests that failed, wholly or for a bucket. NOT_LEADER and NOT_COORDINATOR are usual after a change of leader.",
            "call",
            "code"),
    REQUEST_SECONDS(
            "A histogram of the time to answer. For fetch and replicate that includes waiting for new rows.",
            "call"),
    READY("1 while /health/ready answers 200."),
    COORDINATOR("1 on the coordinator."),
    LEADER_BUCKETS("Buckets that the node leads."),
    UNDER_REPLICATED_BUCKETS("Buckets that the node leads and that have a replica out of sync."),
    TIERING_STUCK_BUCKETS(
            "Buckets that the node leads and whose last attempt to tier failed or was refused."),
    OFFLINE_BUCKETS("Buckets of the whole cluster that have no leader."),
    OUT_OF_SERVICE_BUCKETS("Copies on the node with a damaged log or a failed disk."),
    DISK_ROOM_BYTES("Free space above data.min-free-space. At 0, writes are refused."),
    CERTIFICATE_EXPIRY_TIMESTAMP_SECONDS(
            "With TLS: when the node's certificate expires, in seconds since 1970."),
    UNREADABLE_LEASES("Leases that cannot be read. While there is one, nothing is retired."),
    FAILED_DELETES_TOTAL("Failed attempts to delete remote objects. Each is tried again.");

    private final String meaning;
    private final List<String> labels;

    ServerMetric(String meaning, String... labels) {
        this.meaning = meaning;
        this.labels = List.of(labels);
    }

    public String exposedName() {
        return "flusslite_" + name().toLowerCase(Locale.ROOT);
    }

    public String meaning() {
        return meaning;
    }

    public List<String> labels() {
        return labels;
    }

    boolean isCounter() {
        return name().endsWith("_TOTAL");
    }
}
