package io.flusslite.server.disk;

/** The limits that follow the heap, so that a small server refuses what would end it. */
public final class Heap {
    public static final long BYTES = Runtime.getRuntime().maxMemory();

    /** The end of a refusal for a limit that a larger heap would raise. */
    public static final String ADVICE = "give the server a larger heap (-Xmx in JAVA_OPTS)";

    /** What every collector leaves of the default heap, 1 GB. */
    private static final long FULL_BYTES = 896 << 20;

    private Heap() {}

    /** A limit as it is stated, or less in proportion if the heap is below the default. */
    public static int scaled(int stated) {
        return (int) (stated * Math.min(BYTES, FULL_BYTES) / FULL_BYTES);
    }
}
