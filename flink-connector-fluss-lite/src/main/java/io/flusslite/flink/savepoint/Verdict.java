package io.flusslite.flink.savepoint;

/** What a restore does, from best to worst. */
public enum Verdict {
    AS_IT_IS("restores as it is"),
    BY_REBASING("restores by re-basing"),
    CANNOT("cannot restore");

    private final String words;

    Verdict(String words) {
        this.words = words;
    }

    public String words() {
        return words;
    }
}
