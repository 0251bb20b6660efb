package io.flusslite.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every input is decoded, or refused with a fitting code. See docs/fuzzing.md. */
class FuzzTest {
    private static final Path HOME = Path.of("target", "fuzz");
    private static final Optional<String> TARGETS = property("fuzz.targets");
    private static final Optional<Integer> SECONDS = property("fuzz.seconds").map(Integer::valueOf);
    private static final Optional<Path> REPLAY = property("fuzz.replay").map(Path::of);

    static Stream<Target> targets() {
        return REPLAY.map(file -> file.getFileName().toString().split("-")[0])
                .or(() -> TARGETS)
                .map(names -> Stream.of(names.split(",")).distinct().map(Target::named))
                .orElse(Stream.of(Target.values()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("targets")
    @Timeout(value = 365, unit = TimeUnit.DAYS) // Jazzer limits each input, and the whole run.
    void decodesOrRefuses(Target target) throws Exception {
        Campaign campaign = new Campaign(target, HOME);
        if (REPLAY.isPresent()) {
            assertThat(REPLAY.get()).as("fuzz.replay").isAbsolute().isRegularFile();
            requireNoFinding(target, campaign.replay(REPLAY.get()));
            return;
        }
        assertThat(SECONDS.orElse(1)).as("fuzz.seconds").isPositive();
        Campaign.Outcome outcome =
                SECONDS.isPresent() ? campaign.runFor(SECONDS.get()) : campaign.runBriefly();

        requireNoFinding(target, outcome);
        assertThat(outcome.count("decoded")).as("inputs that were decoded").isPositive();
        assertThat(outcome.count("refused")).as("inputs that were refused").isPositive();
        if (SECONDS.isEmpty()) {
            assertThat(outcome.count("new_units_added"))
                    .as("inputs that reached code which no seed does")
                    .isPositive();
        }
    }

    private static void requireNoFinding(Target target, Campaign.Outcome outcome) {
        if (outcome.lacksNativeLibrary()) {
            abort("Nothing was fuzzed: Jazzer has no native library that loads on this platform.");
        }
        assertThat(outcome.status())
                .withFailMessage(
                        "The target '%s' failed. To run its input again, give the file's path as -Dfuzz.replay.%n%s",
                        target, outcome.ending())
                .isZero();
    }

    private static Optional<String> property(String name) {
        return Optional.ofNullable(System.getProperty(name));
    }
}
