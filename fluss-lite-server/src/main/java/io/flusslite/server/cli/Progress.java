package io.flusslite.server.cli;

import java.io.PrintStream;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/**
 * A progress bar on standard error if that is a terminal, and otherwise nothing. Closing erases it.
 */
final class Progress implements AutoCloseable {
    /** A total that is not known, as for a pipe. */
    static final long UNKNOWN = -1;

    private static final int WIDTH = 79;
    private static final int REDRAW_MILLIS = 200;
    private static final String ERASE_LINE = "\r\u001B[K";

    private final PrintStream err;
    private final @Nullable ProgressBar bar;
    private boolean closed;

    private Progress(Streams streams, String task, long total, String unit, long unitSize) {
        err = streams.err();
        bar =
                streams.isTerminal(Streams.Name.ERR)
                        ? new ProgressBarBuilder()
                                .setTaskName(Printable.line(task))
                                .setInitialMax(total)
                                .setUnit(unit, unitSize)
                                .setStyle(ProgressBarStyle.ASCII)
                                .setUpdateIntervalMillis(REDRAW_MILLIS)
                                .setConsumer(new DelegatingProgressBarConsumer(this::draw, WIDTH))
                                .build()
                        : null;
    }

    /** Counts rows. The task is a word or two, such as "Exporting". */
    static Progress ofRows(Streams streams, String task, long total) {
        return new Progress(streams, task, total, " rows", 1);
    }

    /** Shows only notes, even on a terminal. */
    static Progress hidden(Streams streams) {
        return ofRows(streams.withoutTerminals(), "", UNKNOWN);
    }

    static Progress ofBuckets(Streams streams, String task, long total) {
        return new Progress(streams, task, total, " buckets", 1);
    }

    /** Counts bytes. */
    static Progress ofBytes(Streams streams, String task, long total) {
        return total < 10 << 20
                ? new Progress(streams, task, total, " KiB", 1 << 10)
                : new Progress(streams, task, total, " MiB", 1 << 20);
    }

    /** Says how much is done in all. */
    void advanceTo(long done) {
        if (bar != null) {
            bar.stepTo(done);
        }
    }

    /** Prints a line above the bar. */
    synchronized void note(String line) {
        err.println((bar == null ? "" : ERASE_LINE) + Printable.lines(line));
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();
            erase();
        }
    }

    /** Called on the library's thread, perhaps once more after its bar is closed. */
    private synchronized void draw(String line) {
        if (!closed) {
            err.print("\r" + line);
            err.flush();
        }
    }

    private synchronized void erase() {
        closed = true;
        err.print(ERASE_LINE);
        err.flush();
    }
}
