package io.flusslite.server.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import io.flusslite.server.ingest.TextValues;
import java.io.IOException;
import java.io.StringWriter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValueTextTest {
    private static final DataType COUNTS = DataType.multiset(DataType.STRING);

    static Stream<Arguments> values() {
        return EveryType.SAMPLES.stream().map(sample -> arguments(sample.type(), sample.text()));
    }

    @ParameterizedTest
    @MethodSource("values")
    void whatIsReadAndStoredIsWrittenTheSame(DataType type, String text) {
        ColumnVector vector = ColumnVector.of(type);
        JavaValues.append(vector, type, TextValues.parse(type, text));
        assertThat(ValueText.text(type, JavaValues.get(vector, type, 0))).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"[1]", "[[]]", "[[null]]", "[[null,1,2]]", "[[null,1],[null,2]]"})
    void onlyDistinctPairsAreAMap(String text) {
        assertThatThrownBy(() -> TextValues.parse(COUNTS, text))
                .hasMessageContaining("[key, value] pairs");
    }

    @Test
    void csvTellsNullFromEmptyAndQuotesOnlyWhatNeedsIt() throws IOException {
        assertThat(
                        csv(
                                false,
                                DataType.STRING,
                                null,
                                "",
                                "two words",
                                " edge",
                                "a,b",
                                "say \"hi\"",
                                "a\rb",
                                "a\nb",
                                "a;b",
                                "=1"))
                .isEqualTo(
                        "=a,b\n,\n\"\",\"\"\ntwo words,two words\n\" edge\",\" edge\"\n\"a,b\",\"a,b\"\n\"say \"\"hi\"\"\",\"say \"\"hi\"\"\"\n"
                                + "\"a\rb\",\"a\rb\"\n\"a\nb\",\"a\nb\"\n\"a;b\",\"a;b\"\n=1,=1\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1", "\u00a0=1", "\uFF1D1"})
    void aFormulaIsDefused(String text) throws IOException {
        assertThat(csv(true, DataType.STRING, text).replace("\"", ""))
                .isEqualTo("'=a,b\n'" + text + ",'" + text + "\n");
    }

    @Test
    void numbersAndPlainTextAreNotDefused() throws IOException {
        assertThat(csv(true, DataType.DOUBLE, -1.5, Double.NEGATIVE_INFINITY))
                .isEqualTo("'=a,b\n-1.5,-1.5\n'-Infinity,'-Infinity\n");
        assertThat(csv(true, DataType.STRING, "a=b")).isEqualTo("'=a,b\na=b,a=b\n");
    }

    /** A row for each value, which is in both of its columns. */
    private static String csv(boolean spreadsheet, DataType type, Object... values)
            throws IOException {
        Schema schema = Schema.builder().column("=a", type).column("b", type).build();
        StringWriter text = new StringWriter();
        RowPrinter printer =
                spreadsheet
                        ? RowPrinter.spreadsheetCsv(schema.columns(), text)
                        : RowPrinter.csv(schema.columns(), text);
        RowBatch batch = new RowBatch(schema.types());
        for (Object value : values) {
            JavaValues.append(batch.column(0), type, value);
            JavaValues.append(batch.column(1), type, value);
            batch.finishRow(ChangeKind.INSERT);
            printer.print(batch, batch.size() - 1);
        }
        printer.flush();
        return text.toString();
    }
}
