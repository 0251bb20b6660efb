package io.flusslite.server.disk;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.MaintenanceMessages;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a verification has read, and what it found wrong. One thread adds, and any may look. */
public final class Findings {
    private static final int MAX_PROBLEMS = 100;

    /** Reads one file to its end, and throws if it is not sound. */
    public interface Check {
        /** Returns how many bytes it read. */
        long run() throws IOException;
    }

    private final List<String> problems = new ArrayList<>();
    private long files;
    private long bytes;

    /** A failure becomes a problem, so that one bad file hides no other. An outage is thrown. */
    public void check(Check check) {
        try {
            add(check.run());
        } catch (IOException | FlussLiteException e) {
            FlussLiteException failure = FlussLiteException.from(e);
            if (failure.code().isRetriable()) {
                throw failure;
            }
            add(0);
            problem("%s", failure.getMessage());
        }
    }

    public synchronized void problem(String template, @Nullable Object... arguments) {
        if (problems.size() < MAX_PROBLEMS) {
            problems.add(String.format(Locale.ROOT, template, arguments));
        }
    }

    public synchronized MaintenanceMessages.Verified result() {
        return new MaintenanceMessages.Verified(true, files, bytes, List.copyOf(problems));
    }

    private synchronized void add(long read) {
        files++;
        bytes += read;
    }
}
