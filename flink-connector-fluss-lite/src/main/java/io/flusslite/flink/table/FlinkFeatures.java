package io.flusslite.flink.table;

/** What the running Flink has, of the things that 1.20 lacks. */
public final class FlinkFeatures {
    /** A lookup join can be shuffled as its table asks. */
    static final boolean LOOKUP_SHUFFLE =
            has("org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle");

    /** A schema can have indexes, by which the planner finds delta joins. */
    public static final boolean INDEXES = has("org.apache.flink.table.api.Schema$UnresolvedIndex");

    private FlinkFeatures() {}

    private static boolean has(String className) {
        try {
            Class.forName(className, /* initialize= */ false, FlinkFeatures.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
