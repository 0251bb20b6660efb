package io.flusslite.flink.source;

import io.flusslite.common.json.Json;
import io.flusslite.flink.source.state.Hold;
import io.flusslite.flink.source.state.Replacement;
import io.flusslite.flink.source.state.Report;
import org.apache.flink.api.connector.source.SourceEvent;

/** What readers and the enumerator send each other. The contents travel as JSON. */
public final class SourceEvents {
    private static final String WHAT = "A source event";

    private SourceEvents() {}

    /** From a reader: which snapshots and splits have finished, and what the others still need. */
    public record SplitFinishedEvent(byte[] json) implements SourceEvent {
        static SplitFinishedEvent of(Report report) {
            return new SplitFinishedEvent(Json.write(report));
        }

        public Report report() {
            return Json.read(json, Report.class, WHAT);
        }
    }

    /** From a reader: a split's snapshot is gone. */
    public record SnapshotLostEvent(byte[] json) implements SourceEvent {
        static SnapshotLostEvent of(Hold lost) {
            return new SnapshotLostEvent(Json.write(lost));
        }

        public Hold lost() {
            return Json.read(json, Hold.class, WHAT);
        }
    }

    /** To a reader: the answer to a {@link SnapshotLostEvent}. */
    public record SnapshotReplacedEvent(byte[] json) implements SourceEvent {
        static SnapshotReplacedEvent of(Replacement replacement) {
            return new SnapshotReplacedEvent(Json.write(replacement));
        }

        public Replacement replacement() {
            return Json.read(json, Replacement.class, WHAT);
        }
    }

    /** To a reader: no split is on its way, so it need not hold the watermark back. */
    public record NothingToReadEvent() implements SourceEvent {}
}
