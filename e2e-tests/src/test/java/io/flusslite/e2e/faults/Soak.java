package io.flusslite.e2e.faults;

import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** The program behind {@code e2e-tests/soak}, which has checked its arguments. */
final class Soak {
    private Soak() {}

    /** Takes the seed, the faults, the minutes, and the folder. A limit of 0 is none. */
    public static void main(String[] arguments) {
        long faults = Long.parseLong(arguments[1]);
        long minutes = Long.parseLong(arguments[2]);
        FaultRun run =
                new FaultRun(
                        Long.parseLong(arguments[0]),
                        faults == 0 ? Long.MAX_VALUE : faults,
                        minutes == 0
                                ? ChronoUnit.FOREVER.getDuration()
                                : Duration.ofMinutes(minutes),
                        Path.of(arguments[3]),
                        System.out);
        int status = 0;
        try {
            run.run();
        } catch (Exception | AssertionError e) {
            System.out.println("FAILED");
            e.printStackTrace();
            status = 1;
        }
        System.exit(status); // Flink may leave threads behind.
    }
}
