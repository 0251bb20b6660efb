package io.flusslite.flink.job;

/** Every metric that the connector feeds. Flink registers its standard ones itself. */
public enum FlinkMetric {
    REBASES("reader", "rebases", "Snapshots that were gone and have been replaced."),
    LOST_RECORDS("reader", "lostRecords", "Records passed over because scan.on-data-loss is skip."),
    UNREAD_RECORDS(
            "reader",
            "pendingRecords",
            "Log records behind the last fetched batch of each bucket. Snapshot rows are not counted."),
    FETCH_LAG(
            "reader",
            "currentFetchEventTimeLag",
            "Milliseconds from the last batch's commit to its fetch."),
    RECORDS_IN("reader", "numRecordsIn", "Rows emitted."),
    BYTES_IN("reader", "numBytesIn", "Encoded bytes fetched."),
    READ_ERRORS("reader", "numRecordsInErrors", "Failures of the deserialization schema."),
    FAILED_LEASE_CALLS(
            "enumerator", "failedLeaseCalls", "Lease calls that failed. Each is repeated."),
    UNASSIGNED_SPLITS("enumerator", "unassignedSplits", "Splits that wait for their reader."),
    RECORDS_SENT("sink", "numRecordsSend", "Rows handed to the client."),
    BYTES_SENT("sink", "numBytesSend", "Encoded bytes that the server has acknowledged."),
    SEND_ERRORS("sink", "numRecordsSendErrors", "Failed writes."),
    UNACKNOWLEDGED_RECORDS("sink", "pendingRecords", "Rows that are not yet acknowledged."),
    SEND_TIME(
            "sink",
            "currentSendTime",
            "Milliseconds that the last checkpoint waited for its rows.");

    private final String owner;
    private final String exposedName;
    private final String meaning;

    FlinkMetric(String owner, String exposedName, String meaning) {
        this.owner = owner;
        this.exposedName = exposedName;
        this.meaning = meaning;
    }

    /** The part of a job that reports it: reader, enumerator or sink. */
    public String owner() {
        return owner;
    }

    public String exposedName() {
        return exposedName;
    }

    public String meaning() {
        return meaning;
    }
}
