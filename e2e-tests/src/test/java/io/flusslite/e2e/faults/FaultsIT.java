package io.flusslite.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The short run. {@code e2e-tests/soak} is the long one. */
class FaultsIT {
    private static final Duration LIMIT = Duration.ofMinutes(10);

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void eachKindOfFaultLosesNothingAndRestartsNoJob() throws Exception {
        FaultRun run =
                new FaultRun(
                        1,
                        Fault.values().length,
                        LIMIT,
                        Path.of("target", "clusters", "faults"),
                        System.out);

        assertThat(run.run()).containsOnlyKeys(Fault.values());
    }
}
