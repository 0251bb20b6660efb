package io.flusslite.testkit.drill;

/** Ends a trial that has come to a verdict before it has a result. */
final class Setback extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final DrillReport.Verdict verdict;

    Setback(DrillReport.Verdict verdict, String message) {
        super(message);
        this.verdict = verdict;
    }

    /** Throws unless a condition that the disturbance depends on holds. */
    static void require(boolean broughtAbout, String otherwise) {
        if (!broughtAbout) {
            throw new Setback(DrillReport.Verdict.NOT_BROUGHT_ABOUT, otherwise);
        }
    }

    DrillReport.Verdict verdict() {
        return verdict;
    }
}
