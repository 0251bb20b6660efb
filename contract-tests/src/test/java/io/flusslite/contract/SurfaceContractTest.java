package io.flusslite.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.table.AggregateFunction;
import io.flusslite.flink.catalog.ProcedureSurface;
import io.flusslite.flink.job.FlinkMetric;
import io.flusslite.server.cli.CommandSurface;
import io.flusslite.server.http.HttpSurface;
import io.flusslite.server.http.ServerMetric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Fails the build when something that users' programs rely on is removed or changed. */
class SurfaceContractTest {
    private static final Recorded RELEASED = Recorded.named("surface.txt");
    private static final JavaSurface JAVA = new JavaSurface();
    private static final Set<String> NOW = new TreeSet<>();

    @BeforeAll
    static void readTheCode() throws IOException {
        Stream.of(
                        JAVA.lines(),
                        Stream.of(OptionArea.values()).flatMap(OptionArea::promises),
                        Stream.of(AggregateFunction.values())
                                .map(
                                        function ->
                                                "option of table: fields.*.agg takes "
                                                        + function.label()),
                        Calls.words().map(word -> "word of the protocol: " + word),
                        Pattern.compile("FLUSS_LITE_[A-Z_]+")
                                .matcher(Files.readString(Path.of("../bin/fluss-lite")))
                                .results()
                                .map(name -> "variable " + name.group()),
                        CommandSurface.lines(),
                        HttpSurface.lines(),
                        ProcedureSurface.lines().stream(),
                        Stream.of(ServerMetric.values())
                                .map(
                                        metric ->
                                                "metric "
                                                        + metric.exposedName()
                                                        + " "
                                                        + metric.labels()),
                        Stream.of(FlinkMetric.values())
                                .map(
                                        metric ->
                                                "metric of "
                                                        + metric.owner()
                                                        + ": "
                                                        + metric.exposedName()))
                .forEach(lines -> lines.forEach(NOW::add));
        RELEASED.addIfUpdating(NOW);
    }

    @Test
    void allThatWasReleasedIsStillThere() throws IOException {
        List<String> gone = RELEASED.lines().stream().filter(line -> !NOW.contains(line)).toList();

        assertThat(gone)
                .as("Removed or changed. Put it back, and add the new form beside it")
                .isEmpty();
    }

    @Test
    void whatIsNewIsRecorded() throws IOException {
        Set<String> added = new TreeSet<>(NOW);
        RELEASED.lines().forEach(added::remove);

        assertThat(added).as("New. To promise it, run: %s", Recorded.HOW_TO_UPDATE).isEmpty();
    }

    @Test
    void thePublicApiShowsNoInternalType() {
        assertThat(JAVA.leaks()).as("Mark the member @Internal, or the type @PublicApi").isEmpty();
    }
}
