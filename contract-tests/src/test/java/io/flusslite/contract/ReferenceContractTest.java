package io.flusslite.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.flink.job.FlinkMetric;
import io.flusslite.server.http.ServerMetric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Makes the references of options and metrics from the code, and keeps docs/ equal to them. */
class ReferenceContractTest {
    private static final String GENERATED =
            "<!-- Generated from the code. To update: " + Recorded.HOW_TO_UPDATE + " -->\n";

    @Test
    void options() throws IOException {
        StringBuilder page =
                new StringBuilder(
                        """
                        # Options

                        Durations are written as `500ms`, `30s`, `10min` or `7d`, and sizes as `64kb` or `2gb`. An unknown
                        option is refused, with the nearest name. Apache Fluss's options are listed where they are ignored, with
                        one warning, or refused.
                        """);
        for (OptionArea area : OptionArea.values()) {
            page.append("\n## %s\n\n%s\n\n".formatted(area.title(), area.where))
                    .append("| Option | Default | Meaning |\n|---|---|---|\n");
            area.set.options().forEach(option -> page.append(row(option)));
            page.append(foreign("Ignored", area.set.ignored()))
                    .append(foreign("Refused", area.set.refused()));
        }
        assertIsInTheDocs("options.md", page);
    }

    @Test
    void metrics() throws IOException {
        StringBuilder page =
                new StringBuilder(
                        """
                        # Metrics

                        ## The server

                        `/metrics` has these, and the JVM's memory and threads. [Operating](operating.md#metrics) says how to
                        scrape them, and which alerts are worth having.

                        | Metric | Labels | Meaning |
                        |---|---|---|
                        """);
        for (ServerMetric metric : ServerMetric.values()) {
            page.append(
                    row(
                            code(metric.exposedName()),
                            metric.labels().stream()
                                    .map(ReferenceContractTest::code)
                                    .collect(joining(", ")),
                            metric.meaning()));
        }
        page.append(
                """

                ## Flink

                The connector reports these through Flink's metric reporters.

                | Metric | Of | Meaning |
                |---|---|---|
                """);
        for (FlinkMetric metric : FlinkMetric.values()) {
            page.append(row(code(metric.exposedName()), metric.owner(), metric.meaning()));
        }
        assertIsInTheDocs("metrics.md", page);
    }

    private static void assertIsInTheDocs(String name, CharSequence page) throws IOException {
        Path file = Path.of("..", "docs", name);
        if (Recorded.UPDATING) {
            Files.writeString(file, GENERATED + page);
        }
        assertThat(file)
                .as("Out of date. Run: %s", Recorded.HOW_TO_UPDATE)
                .hasContent(GENERATED + page);
    }

    private static String foreign(String fate, List<OptionSet.Foreign> options) {
        return options.isEmpty()
                ? ""
                : options.stream()
                        .map(
                                option ->
                                        code(option.key())
                                                + option.harmlessValue()
                                                        .map(
                                                                value ->
                                                                        " (unless "
                                                                                + code(value)
                                                                                + ")")
                                                        .orElse(""))
                        .collect(joining(", ", "\n" + fate + ": ", ".\n"));
    }

    private static String row(Option<?> option) {
        return row(
                code(option.key()),
                option.defaultText().map(ReferenceContractTest::code).orElse(""),
                option.description());
    }

    private static String row(String... cells) {
        return Stream.of(cells).collect(joining(" | ", "| ", " |\n"));
    }

    private static String code(String text) {
        return "`" + text + "`";
    }
}
