package io.flusslite.flink.source.simulation;

/** A promise that a simulated history has broken. */
final class Broken extends AssertionError {
    private static final long serialVersionUID = 1L;

    Broken(String template, Object... arguments) {
        super(template.formatted(arguments));
    }
}
