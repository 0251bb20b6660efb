package io.flusslite.e2e.frozen;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.e2e.cli.Terminal;
import io.flusslite.e2e.source.Changelog;
import io.flusslite.testkit.Folders;
import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.flink.RunningJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each release has stored opens whole. {@link Freeze} makes the fixtures. */
class FrozenIT {
    static final Path RELEASED = Path.of("released");

    @RegisterExtension final Terminal terminal = new Terminal();
    @TempDir Path folder;

    static List<Path> releases() throws IOException {
        try (Stream<Path> files = Files.list(RELEASED)) {
            return files.filter(file -> file.toString().endsWith(".zip")).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void queriesGiveTheAnswersThatTheyGaveThen(Path zip) throws Exception {
        assertGivesTheAnswers(Zip.unpack(zip, folder));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void soDoesItsBackup(Path zip) throws Exception {
        Path data = Zip.unpack(zip, folder).resolve("data");
        Folders.delete(data);

        terminal.start(
                        "restore",
                        folder.resolve("backup.zip").toString(),
                        "--data-dir",
                        data.toString())
                .succeeds();

        assertGivesTheAnswers(folder);
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aCompiledPlanRestoresWithAllThatItsSinkRemembered(Path zip) throws Exception {
        try (Installation lite = new Installation(Zip.unpack(zip, folder))) {
            lite.sql.executeSql("ALTER TABLE newest SET ('sink.update-before.timeout' = '100ms')");
            lite.sql.executeSql("DELETE FROM members WHERE id = 2").await();

            RunningJob job =
                    lite.execute(
                            folder.resolve("plan.json"),
                            restoring(folder.resolve("savepoints/sql")));

            job.awaitThat(
                    () ->
                            assertThat(lite.answer("SELECT * FROM newest"))
                                    .containsExactly("+I[a, 1]", "+I[c, 3]"));
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void savepointsRestoreWithNoChangeTwiceAndNoneMissing(Path zip) throws Exception {
        try (Installation lite = new Installation(Zip.unpack(zip, folder))) {
            for (Moment moment : Moment.values()) {
                // Each old key must be found again, or its update would be logged as an insert.
                Map<String, String> rows =
                        moment.isBounded() ? Installation.labels(1) : lite.rewrite(moment, 9);

                RunningJob job =
                        lite.flink.start(lite.job(moment, restoring(moment.savepoint(folder))));

                if (moment.isBounded()) {
                    job.awaitFinished();
                }
                job.awaitThat(
                        () ->
                                assertThat(Changelog.fold(lite.output(moment)))
                                        .as("%s", moment)
                                        .isEqualTo(rows));
                job.cancel();
            }
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aUserKeepsPasswordAndRights(Path zip, @TempDir Path scratch) throws Exception {
        try (ServerProcess server = Installation.secured(Zip.unpack(zip, folder), scratch);
                FlussLiteClient client =
                        FlussLiteClient.connect(
                                Map.of(
                                        "bootstrap.servers",
                                        server.bootstrapServers(),
                                        "client.security.protocol",
                                        "SASL",
                                        "client.security.sasl.username",
                                        Installation.USER,
                                        "client.security.sasl.password",
                                        Installation.PASSWORD))) {
            assertThat(client.admin().tables("fluss")).containsExactly("keyed");
        }
    }

    private static Map<String, String> restoring(Path savepoint) {
        return Map.of(
                "execution.state-recovery.path",
                savepoint.toUri().toString(),
                "execution.checkpointing.interval",
                "100ms");
    }

    private static void assertGivesTheAnswers(Path fixture) throws Exception {
        try (Installation lite = new Installation(fixture)) {
            for (String block : Files.readString(fixture.resolve("answers.txt")).split("\n\n")) {
                List<String> lines = block.lines().toList();

                assertThat(lite.answer(lines.get(0)))
                        .as(lines.get(0))
                        .isEqualTo(lines.subList(1, lines.size()));
            }
        }
    }
}
