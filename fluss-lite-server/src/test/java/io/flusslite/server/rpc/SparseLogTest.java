package io.flusslite.server.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.slf4j.event.EventRecordingLogger;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.SubstituteLogger;

class SparseLogTest {
    @Test
    void aFloodIsCountedAndTheNextMinuteSaysSo() {
        Queue<SubstituteLoggingEvent> lines = new ArrayDeque<>();
        AtomicLong now = new AtomicLong();
        SparseLog log =
                new SparseLog(
                        new EventRecordingLogger(new SubstituteLogger("test", lines, false), lines),
                        now::get);

        for (int i = 0; i < SparseLog.LINES_FOR_WINDOW + 7; i++) {
            log.warn("Knock {}.", i);
        }
        assertThat(lines).hasSize(SparseLog.LINES_FOR_WINDOW);
        lines.clear();
        now.addAndGet(SparseLog.WINDOW_MILLIS);
        log.warn("Knock {}.", "again");

        assertThat(lines)
                .extracting(line -> line.getArguments().get(0))
                .containsExactly(7L, "again");
    }
}
