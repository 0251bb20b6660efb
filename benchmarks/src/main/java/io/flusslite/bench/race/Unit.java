package io.flusslite.bench.race;

/** What a workload's figure counts, and so which way is better. */
public enum Unit {
    ROWS_PER_SECOND("rows/s"),
    BYTES_PER_ROW("bytes/row"),
    MEBIBYTES("MiB"),
    SECONDS("s"),
    MICROSECONDS("us");

    private final String label;

    Unit(String label) {
        this.label = label;
    }

    String label() {
        return label;
    }

    /** How many times better a figure is than another. */
    double advantage(double figure, double other) {
        return switch (this) {
            case ROWS_PER_SECOND -> figure / other;
            case BYTES_PER_ROW, MEBIBYTES, SECONDS, MICROSECONDS -> other / figure;
        };
    }
}
