package io.flusslite.shell.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DrillScriptTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            -- nothing                                                  | has no statement
            CREATE TABLE t (a INT);                                     | line 1: the last statement is the job
            CREATE CATALOG c WITH ('bootstrap.servers' /**/ = 'a:1'); SELECT 1 | points 'bootstrap.servers' at its own server
            """)
    void refuses(String text, String message) {
        assertThatThrownBy(() -> of(text)).hasMessageContaining(message);
    }

    @Test
    void everyServerBecomesTheDrillsAndKafkasStays() {
        DrillScript script =
                of(
                        "CREATE TABLE t WITH ('bootstrap.servers'\n='a:1', 'properties.bootstrap.servers' = 'k:1'); SELECT 1");

        assertThat(DrillScript.redirected(script.preparation().get(0), "127.0.0.1:7"))
                .isEqualTo(
                        "CREATE TABLE t WITH ('bootstrap.servers' = '127.0.0.1:7', 'properties.bootstrap.servers' = 'k:1');");
    }

    @Test
    void aChangedCopyRepeatsOnlyWhatItsSessionNeeds() {
        String shared =
                "CREATE TABLE t (a INT); INSERT INTO t VALUES (1); SET 'a' = 'b'; create temporary view v AS SELECT 1;";

        assertThat(
                        of(shared.replace(" ", "\n ") + "CREATE TABLE u (a INT); SELECT 2")
                                .preparationAfter(of(shared + "SELECT 1")))
                .extracting(statement -> statement.sql().replace("\n", ""))
                .containsExactly(
                        "SET 'a' = 'b';",
                        "create temporary view v AS SELECT 1;",
                        "CREATE TABLE u (a INT);");
    }

    private static DrillScript of(String text) {
        return DrillScript.of(Script.parse("job.sql", text));
    }
}
