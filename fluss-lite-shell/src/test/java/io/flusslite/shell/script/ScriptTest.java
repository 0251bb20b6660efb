package io.flusslite.shell.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT ';', 'it''s; so';",
                "SELECT `a;b`, \"c;d\";",
                "SELECT '\\';",
                "SELECT E'\\';';",
                "SELECT 1 -- it's; so\n;",
                "SELECT /*+ OPTIONS('a' = ';') */ 1 /* ; ' */;",
                "SELECT 'file:///a--b';",
                "BEGIN STATEMENT SET;",
                "execute statement set\nbegin INSERT INTO a SELECT CASE WHEN x THEN 1 END; INSERT INTO b VALUES (1); end;"
            })
    void keepsAStatementWhole(String sql) {
        assertThat(Script.parse("f", sql + " SHOW JOBS;").statements())
                .extracting(Statement::sql)
                .containsExactly(sql, "SHOW JOBS;");
    }

    @Test
    void knowsWhereEachStatementStandsAndWhatLeadsIt() {
        Script script =
                Script.parse("f", "-- first\nSELECT\n1;  SELECT 2;\n\nSELECT 3 -- no semicolon\n");

        assertThat(script.statements())
                .containsExactly(
                        new Statement(2, 1, "-- first", "SELECT\n1;"),
                        new Statement(3, 5, "", "SELECT 2;"),
                        new Statement(5, 1, "", "SELECT 3;"));
        assertThat(script.statements().get(1).inPlace()).isEqualTo("\n\n    SELECT 2;");
    }

    @Test
    void findsNothingInCommentsAndSemicolons() {
        assertThat(Script.parse("f", ";; -- a;\n/* b; */\n").statements()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"'", "`", "\"", "/*"})
    void refusesWhatIsNeverClosed(String opening) {
        assertThatThrownBy(() -> Script.parse("f", "SELECT 1;\nSELECT " + opening + "a;\n"))
                .hasMessage("f, line 2: this %s is never closed.", opening);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void readsAMarkedFileWithAnyLineEnds(String charset) throws IOException {
        byte[] file = "\uFEFF-- a\rSELECT 'Zürich\r\n東京';\r\n".getBytes(Charset.forName(charset));

        assertThat(read(file).statements())
                .containsExactly(new Statement(2, 1, "-- a", "SELECT 'Zürich\n東京';"));
    }

    @Test
    void refusesToGuessAnEncoding() {
        String text = "SELECT 1;\nSELECT 'Zürich';";

        assertThatThrownBy(() -> read(text.getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessage("f, line 2: byte 0xFC is not valid UTF-8. Save the file as UTF-8.");
        assertThatThrownBy(() -> read(text.getBytes(StandardCharsets.UTF_16LE)))
                .hasMessageContaining("UTF-16 with no byte order mark");
    }

    private static Script read(byte[] file) throws IOException {
        return Script.read("f", new ByteArrayInputStream(file));
    }
}
