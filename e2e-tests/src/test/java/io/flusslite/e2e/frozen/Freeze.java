package io.flusslite.e2e.frozen;

import static io.flusslite.e2e.Testbed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.TablePath;
import io.flusslite.e2e.Maven;
import io.flusslite.e2e.cli.Terminal;
import io.flusslite.flink.source.state.Split;
import io.flusslite.testkit.ServerProcess;
import io.flusslite.testkit.flink.Hold;
import io.flusslite.testkit.flink.RunningJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Makes this version's fixture for {@link FrozenIT}. It runs only when it is named:
 *
 * <pre>mvn verify -pl e2e-tests -am -Dquick -Dtest=none -Dit.test=Freeze</pre>
 */
class Freeze {
    private static final Predicate<List<Split>> MID_SNAPSHOT =
            splits -> splits.stream().anyMatch(split -> split.lastKey().isPresent());

    @RegisterExtension final Terminal terminal = new Terminal();
    @TempDir Path fixture;
    private Installation lite;

    @Test
    void makeTheFixture(@TempDir Path scratch) throws Exception {
        Path zip = FrozenIT.RELEASED.resolve(Maven.VERSION.replace("-SNAPSHOT", "") + ".zip");
        assertThat(zip).as("A released fixture is never made again").doesNotExist();

        try (ServerProcess server = Installation.secured(fixture, scratch);
                FlussLiteClient admin = FlussLiteClient.connect(server.clientOptions())) {
            admin.users().create(Installation.USER, Installation.PASSWORD);
            admin.users()
                    .grant(
                            Installation.USER,
                            Permission.onTable(
                                    Permission.Right.READ, new TablePath("fluss", "keyed")));
        }
        try (Installation started = new Installation(fixture)) {
            lite = started;
            fillTables();
            Files.createDirectory(fixture.resolve("savepoints"));
            for (Moment moment : Moment.values()) {
                Files.move(save(moment), moment.savepoint(fixture));
            }
            Files.move(saveSqlJob(), fixture.resolve("savepoints/sql"));
            terminal.start(
                            "backup",
                            fixture.resolve("backup.zip").toString(),
                            "--bootstrap",
                            lite.server.bootstrapServers())
                    .succeeds();
            lite.rewrite(Moment.MID_SNAPSHOT, 3); // For the stop to park.
        }
        try (Stream<Path> files = Files.walk(fixture)) {
            for (Path rocksDbLog : files.filter(file -> file.endsWith("LOG")).toList()) {
                Files.delete(rocksDbLog);
            }
        }
        Zip.pack(fixture, zip);
    }

    /** Runs the script, and keeps each query with its answer. */
    private void fillTables() throws Exception {
        StringBuilder answers = new StringBuilder();
        String script = Files.readString(FrozenIT.RELEASED.resolve("tables.sql"));
        for (String statement : script.replaceAll("(?m)^--.*\n", "").strip().split(";\\s*")) {
            if (statement.startsWith("SELECT")) {
                List<String> rows = lite.answer(statement);
                assertThat(rows).as(statement).isNotEmpty();
                answers.append(statement)
                        .append('\n')
                        .append(String.join("\n", rows))
                        .append("\n\n");
            } else if (statement.startsWith("TIER ")) {
                lite.client.admin().tier(lite.table(statement.substring("TIER ".length())));
            } else {
                lite.sql.executeSql(statement).await();
            }
        }
        Files.writeString(fixture.resolve("answers.txt"), answers);
        eventually()
                .untilAsserted(
                        () ->
                                assertThat(firstLocalSegments())
                                        .as("rows that are only remote")
                                        .isEmpty());
    }

    private List<Path> firstLocalSegments() throws Exception {
        String table = Long.toString(lite.table("logged").id());
        try (Stream<Path> files = Files.walk(fixture.resolve("data"))) {
            return files.filter(
                            file ->
                                    file.toString()
                                            .matches("(?!.*/remote/).*" + table + ".*/0+\\.log"))
                    .toList();
        }
    }

    private Path save(Moment moment) throws Exception {
        String forever = "'table.log.ttl' = '36500d'";
        lite.sql.executeSql(
                "CREATE TABLE %s (label STRING, id INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket.num' = '3', %s)"
                        .formatted(moment.input(), forever));
        lite.sql.executeSql(
                "CREATE TABLE %s (change STRING) WITH (%s)".formatted(moment.output(), forever));
        rewriteAndSnapshot(moment, 1);
        String saved =
                switch (moment) {
                    case MID_SNAPSHOT ->
                            runUntil(moment, Map.of(), MID_SNAPSHOT).stopWithSavepoint();
                    case MID_REBASE -> midRebase(moment);
                    case FINISHED_SPLITS ->
                            runUntil(
                                            moment,
                                            Map.of(),
                                            MID_SNAPSHOT.and(
                                                    splits ->
                                                            splits.stream()
                                                                    .anyMatch(Split::isFinished)))
                                    .stopWithSavepoint();
                    case UNCOMMITTED -> uncommitted(moment);
                };
        return Path.of(saved.substring("file:".length()));
    }

    /** Its sink remembers two members of team a, and has a -U of team b that waits. */
    private Path saveSqlJob() throws Exception {
        Path plan = fixture.resolve("plan.json");
        lite.session(Map.of("table.plan.compile.catalog-objects", "IDENTIFIER"))
                .compilePlanSql("INSERT INTO newest SELECT team, id FROM members")
                .writeToFile(plan);
        RunningJob job = lite.execute(plan, Map.of("execution.checkpointing.interval", "100ms"));
        job.awaitThat(
                () ->
                        assertThat(lite.answer("SELECT * FROM newest"))
                                .containsExactly("+I[a, 2]", "+I[b, 3]", "+I[c, 3]"));
        return Path.of(job.stopWithSavepoint().substring("file:".length()));
    }

    private String midRebase(Moment moment) throws Exception {
        String lost = runUntil(moment, Map.of(), MID_SNAPSHOT).stopWithSavepoint();
        lite.client.leases().drop(new LeaseMessages.Drop(moment.input(), Optional.empty())).join();
        rewriteAndSnapshot(moment, 2);
        eventually()
                .untilAsserted(
                        () ->
                                assertThat(lite.table(moment.input()).buckets(0))
                                        .allMatch(
                                                bucket ->
                                                        lite.client.admin().snapshots(bucket).size()
                                                                == 1));
        return runUntil(
                        moment,
                        Map.of("execution.state-recovery.path", lost),
                        MID_SNAPSHOT.and(
                                splits ->
                                        splits.stream()
                                                .anyMatch(split -> !split.floors().isEmpty())))
                .stopWithSavepoint();
    }

    /** Flink commits nothing at a savepoint that does not stop the job. */
    private String uncommitted(Moment moment) throws Exception {
        RunningJob job =
                runUntil(
                        moment,
                        Map.of(),
                        splits -> splits.size() == 3 && splits.stream().noneMatch(Split::hasRows));
        String saved = job.savepoint();
        job.cancel();
        assertThat(lite.output(moment)).isEmpty();
        return saved;
    }

    private void rewriteAndSnapshot(Moment moment, int version) {
        lite.rewrite(moment, version);
        lite.client.admin().snapshot(lite.table(moment.input()));
    }

    private RunningJob runUntil(
            Moment moment, Map<String, String> more, Predicate<List<Split>> wanted)
            throws Exception {
        Map<String, String> options = new HashMap<>(more);
        options.put("execution.checkpointing.interval", "3650d");
        Hold hold = lite.flink.holdAfter(0);
        var env = lite.job(moment, options);
        hold.attachTo(env);
        RunningJob job = lite.flink.start(env).awaitRunning();
        do {
            hold.allow(1).awaitHolding(job);
        } while (!wanted.test(hold.positions()));
        return job;
    }
}
