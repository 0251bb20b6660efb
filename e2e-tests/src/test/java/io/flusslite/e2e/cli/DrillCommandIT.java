package io.flusslite.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class DrillCommandIT {
    private static final String TABLES =
            """
            CREATE CATALOG live WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '127.0.0.1:1');
            USE CATALOG live;
            CREATE TABLE stock (item INT, amount INT, PRIMARY KEY (item) NOT ENFORCED);
            CREATE TABLE copy (item INT, amount INT, PRIMARY KEY (item) NOT ENFORCED);
            INSERT INTO stock VALUES (1, 1), (2, 2), (3, 3), (4, 4), (1, 5), (2, 6), (5, 7), (3, 8), (6, 9);
            """;

    @RegisterExtension final Terminal terminal = new Terminal();

    @Test
    void theExamplePasses() throws Exception {
        Terminal.Command drill =
                terminal.start("drill", Terminal.CHECKOUT.resolve("examples/drill.sql").toString());
        drill.process().waitFor(170, TimeUnit.SECONDS);

        assertThat(drill.succeeds().out()).contains("10 of 10 passed, with seed 1.");
        assertThat(drill.err()).contains("[9/10] server kill ... passed");
        assertThat(terminal.temporaryFiles()).isEmptyDirectory();
    }

    @Test
    void changedSqlThatCannotMapItsStateIsSaidSo() throws Exception {
        write("old.sql", TABLES + "SELECT amount / 5, COUNT(*) FROM stock GROUP BY amount / 5;");
        write(
                "new.sql",
                TABLES
                        + "SELECT half, COUNT(*) FROM (SELECT DISTINCT amount, amount / 5 AS half FROM stock) GROUP BY half;");

        Terminal.Command drill =
                terminal.start(
                        "drill",
                        "old.sql",
                        "--upgrade-to",
                        "new.sql",
                        "--only",
                        "upgrade",
                        "--seed",
                        "7");

        drill.failure();
        assertThat(drill.out())
                .contains(
                        "FAILED: saved state does not map",
                        "changed SQL cannot map its state",
                        "1 of 2 passed, with seed 7.");
    }

    @Test
    void aCompiledPlanIsDrilledAndUpgradedTo(@TempDir Path plans) throws Exception {
        // Flink cannot write a plan to a path that has a space, as the terminal's has.
        Path plan = plans.resolve("plan.json");
        write(
                "job.sql",
                TABLES
                        + "COMPILE PLAN '%s' FOR INSERT INTO copy SELECT amount / 5, SUM(item) FROM stock GROUP BY amount / 5; EXECUTE PLAN '%1$s';"
                                .formatted(plan));

        Terminal.Command drill =
                terminal.start(
                        "drill", "job.sql", "--upgrade-to", plan.toString(), "--only", "upgrade");

        assertThat(drill.succeeds().out()).contains("2 of 2 passed");
    }

    @Test
    void aStatementThatWouldNeverEndIsRefused() throws Exception {
        write(
                "job.sql",
                "CREATE TABLE t (a INT);\nCREATE TABLE u (a INT);\nINSERT INTO u SELECT * FROM t;\nSELECT * FROM u;");

        assertThat(terminal.start("drill", "job.sql").failure())
                .contains("job.sql, line 3: This would never end");
    }

    private void write(String name, String text) throws IOException {
        Files.writeString(terminal.folder().resolve(name), text);
    }
}
