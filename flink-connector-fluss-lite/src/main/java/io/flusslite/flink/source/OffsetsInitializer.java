package io.flusslite.flink.source;

import io.flusslite.common.api.PublicApi;
import io.flusslite.flink.source.state.StartupMode;
import java.util.OptionalLong;

/** A place in each bucket of a table, at which a read starts or stops. */
@PublicApi
public final class OffsetsInitializer {
    private final StartupMode mode;
    private final OptionalLong timestampMillis;

    private OffsetsInitializer(StartupMode mode, OptionalLong timestampMillis) {
        this.mode = mode;
        this.timestampMillis = timestampMillis;
    }

    /** A primary-key table's rows and then its changes; a log table from its earliest record. */
    public static OffsetsInitializer full() {
        return new OffsetsInitializer(StartupMode.FULL, OptionalLong.empty());
    }

    /** The earliest record that the log retains. */
    public static OffsetsInitializer earliest() {
        return new OffsetsInitializer(StartupMode.EARLIEST, OptionalLong.empty());
    }

    /** The end of the log, as it is when the job first starts. */
    public static OffsetsInitializer latest() {
        return new OffsetsInitializer(StartupMode.LATEST, OptionalLong.empty());
    }

    /** The first record that was committed at or after a time. */
    public static OffsetsInitializer timestamp(long epochMillis) {
        return new OffsetsInitializer(StartupMode.TIMESTAMP, OptionalLong.of(epochMillis));
    }

    StartupMode mode() {
        return mode;
    }

    OptionalLong timestampMillis() {
        return timestampMillis;
    }
}
