package io.flusslite.bench.race;

import java.util.List;

/** One run of one trial. */
record Turn(double figure, Stopwatch.Reading seconds) {
    /** The share of one core that the servers which are not racing may use. */
    private static final double IDLE_SHARE = 0.05;

    /** CPU time comes in steps of 10 ms for each process. */
    private static final double IDLE_SLACK_SECONDS = 0.04;

    /** A gain below this is noise, not the compiler at work. */
    private static final double FLAT_GAIN = 1.05;

    boolean wasDisturbed() {
        return seconds.idleCpu() > IDLE_SLACK_SECONDS + IDLE_SHARE * seconds.wall();
    }

    /** Whether the last of the turns failed to improve on some earlier one. */
    static boolean areFlat(List<Turn> turns, Unit unit) {
        return turns.stream()
                .limit(Math.max(0, turns.size() - 1))
                .anyMatch(
                        earlier ->
                                unit.advantage(turns.get(turns.size() - 1).figure, earlier.figure)
                                        < FLAT_GAIN);
    }
}
