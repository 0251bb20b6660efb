package io.flusslite.testkit.junit;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** What a {@link FlussLite.Builder} has chosen. */
record Settings(
        Servers.Plan servers,
        Map<String, String> flinkOptions,
        Duration patience,
        Path logFolder) {}
