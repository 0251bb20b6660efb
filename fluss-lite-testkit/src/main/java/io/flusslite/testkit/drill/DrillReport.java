package io.flusslite.testkit.drill;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** What each disturbance showed. Its text is a table, and then the details of each failure. */
@PublicApi
public record DrillReport(long seed, List<Result> results) {
    /** How a disturbance ended. All but the first are failures. */
    @PublicApi
    public enum Verdict {
        PASSED("passed"),
        DIFFERED("the result differs"),
        NOT_DETERMINISTIC("the job is not deterministic"),
        STATE_NOT_MAPPED("saved state does not map"),
        JOB_FAILED("the job failed"),
        NOT_BROUGHT_ABOUT("could not be brought about"),
        /** There was no undisturbed result to compare with. */
        NOT_RUN("not run");

        private final String words;

        Verdict(String words) {
            this.words = words;
        }
    }

    /**
     * One disturbance.
     *
     * @param event what was done, or nothing if it did not come to that
     * @param details of a failure: the first differing keys, or the cause, and what to do
     */
    @PublicApi
    public record Result(
            Disturbance disturbance,
            Verdict verdict,
            String event,
            List<String> details,
            Duration took) {
        public boolean passed() {
            return verdict == Verdict.PASSED;
        }

        /** The verdict in a few words. */
        public String summary() {
            return passed() ? verdict.words : "FAILED: " + verdict.words;
        }
    }

    public boolean passed() {
        return results.stream().allMatch(Result::passed);
    }

    public Result result(Disturbance disturbance) {
        return results.stream()
                .filter(result -> result.disturbance() == disturbance)
                .findFirst()
                .orElseThrow(
                        () -> FlussLiteException.invalid("This drill left out %s.", disturbance));
    }

    /** Fails with the whole report, unless every disturbance passed. */
    public void assertPassed() {
        if (!passed()) {
            throw new AssertionError("The restore drill failed.\n\n" + this);
        }
    }

    @Override
    public String toString() {
        int titles = width(result -> result.disturbance().title());
        int summaries = Math.max(width(Result::summary), "RESULT".length());
        String format = "%-" + titles + "s  %-" + summaries + "s  %7s  %s";
        List<String> lines = new ArrayList<>();
        lines.add(format.formatted("DISTURBANCE", "RESULT", "TIME", "WHAT HAPPENED"));
        for (Result result : results) {
            String seconds =
                    String.format(Locale.ROOT, "%.1f s", result.took().toMillis() / 1000.0);
            lines.add(
                    format.formatted(
                                    result.disturbance().title(),
                                    result.summary(),
                                    seconds,
                                    result.event())
                            .stripTrailing());
        }
        for (Result result : results) {
            if (!result.details().isEmpty()) {
                lines.add("\n" + result.disturbance().title() + ":");
                result.details().forEach(detail -> lines.add(detail.indent(2).stripTrailing()));
            }
        }
        lines.add(
                "\n%d of %d passed, with seed %d."
                        .formatted(
                                results.stream().filter(Result::passed).count(),
                                results.size(),
                                seed));
        return String.join("\n", lines);
    }

    private int width(Function<Result, String> column) {
        return results.stream().map(column).mapToInt(String::length).max().orElse(1);
    }
}
