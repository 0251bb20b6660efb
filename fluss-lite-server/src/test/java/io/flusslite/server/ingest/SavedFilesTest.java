package io.flusslite.server.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** However a file was saved, it gives the table of the clean one, or an error that says why not. */
class SavedFilesTest {
    private static final String CLEAN =
            """
            id,name,price,day
            1,Zoë,1234.50,2025-01-31
            2,"a, b",-3.25,2025-02-01
            3,NA,,
            """;
    private static final String GERMAN =
            """
            id;name;price;day
            1;Zoë;1.234,5;31.01.2025
            2;a, b;-3,25;01.02.2025
            3;NA;;
            """;
    private static final List<String> ROWS =
            List.of(
                    "[1, Zoë, 1234.50, 2025-01-31]",
                    "[2, a, b, -3.25, 2025-02-01]",
                    "[3, NA, null, null]");

    static Stream<Arguments> sameTable() throws IOException {
        return Stream.of(
                text("clean", CLEAN),
                text("byte order mark", "\ufeff" + CLEAN),
                arguments("UTF-16LE", ("\ufeff" + CLEAN).getBytes(StandardCharsets.UTF_16LE)),
                arguments("UTF-16BE", CLEAN.getBytes(StandardCharsets.UTF_16)),
                arguments("UTF-32LE", ("\ufeff" + CLEAN).getBytes("UTF-32LE")),
                arguments(
                        "gzip in two members",
                        gzip("\ufeff" + CLEAN.substring(0, 30), CLEAN.substring(30))),
                text("CR LF", CLEAN.replace("\n", "\r\n")),
                text("CR", CLEAN.replace("\n", "\r")),
                text("no last line end", CLEAN.strip()),
                text("semicolons and decimal commas", GERMAN),
                text("tabs", GERMAN.replace(';', '\t')),
                text("pipes", GERMAN.replace(';', '|')),
                text("sep line", "sep=~\r\n" + GERMAN.replace(';', '~')),
                text("title", "Prices\n" + CLEAN),
                text("title with a comma", "Prices, 2025\n" + GERMAN),
                text("padded title", "Prices,,,\n,,,\n" + CLEAN),
                text(
                        "export details",
                        "By,Ada\nOn,2025-03-01\nRows,3\nOf,all\nFor,you\n\n" + CLEAN),
                text("comments", "# one, two\n# three\n" + CLEAN),
                text("blank rows", "\n" + CLEAN.replace("\n2", "\n\n  \n2") + ",,,\n\n"),
                text("empty columns", CLEAN.replace("\n", ",,\n")),
                text(
                        "empty columns below the header",
                        CLEAN.replace("\n", ",\n").replace("day,", "day")),
                text("spaces in the header", CLEAN.replace("id,name,", " id ,name\u00a0,")),
                text(
                        "space after each delimiter",
                        GERMAN.replace(";", "; ").replace("a, b", "\"a, b\"")),
                text(
                        "quoted numbers",
                        CLEAN.replace("1234.50", "\"1,234.50\"").replace("NA,,", "NA,\"\",\"\"")),
                text(
                        "month first",
                        CLEAN.replace("2025-01-31", "1/31/2025").replace("2025-02-01", "2/1/2025")),
                text("day first", GERMAN.replace("31.01.", "31/01/").replace("01.02.", "01/02/")),
                text(
                        "JSON Lines",
                        """
                        {"id": 1, "name": "Zo\\u00eb", "price": 1234.5, "day": "2025-01-31"}

                        {"day": "2025-02-01", "id": 2, "name": "a, b", "price": -3.25}
                        {"id": 3, "name": "NA", "price": null}
                        """));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void sameTable(String name, byte[] file) throws IOException {
        Reading created = Reading.of(file, Reading.NO_FLAGS, null);
        assertThat(created.columns())
                .isEqualTo("id BIGINT, name STRING, price DECIMAL(18, 2), day DATE");
        assertThat(created.badRows()).isEmpty();
        assertThat(created.rows()).isEqualTo(ROWS);
        assertThat(
                        Reading.of(
                                        file,
                                        Reading.NO_FLAGS,
                                        TableDefinition.of(created.schema(), Map.of()))
                                .rows())
                .isEqualTo(ROWS);
    }

    static Stream<Arguments> refused() throws IOException {
        byte[] gzip = gzip(CLEAN);
        return Stream.of(
                arguments(
                        ("a\r\n" + "b\r\n".repeat(5_000) + "é\r\n")
                                .getBytes(StandardCharsets.ISO_8859_1),
                        "Line 5002 has bytes that are not UTF-8. Name the file's encoding, such as --encoding"),
                arguments(
                        CLEAN.replace("ë", "e").getBytes(StandardCharsets.UTF_16LE),
                        "--encoding utf-16le"),
                arguments("PK\3\4\24\0".getBytes(UTF_8), "It is a spreadsheet"),
                arguments(HexFormat.of().parseHex("d0cf11e0a1b11ae1"), "Excel workbook"),
                arguments(Arrays.copyOf(gzip, gzip.length - 9), "cut short"),
                refusal(" \n", "It is empty."),
                refusal(",,\n", "It has no header"),
                refusal("1,Ada\n2,Bob\n", "Line 1 should name the columns, but has the value '1'"),
                refusal("a,a\n1,2\n", "'a' is listed twice"),
                refusal(
                        "a,b\n1,2\n3,\"x\n4,y\n",
                        "The quote that opens field 2 in line 3 is never closed"),
                refusal("a,b\n\"1\n\",\"x\"y\n", "field 2 in line 3 is closed in the middle"),
                refusal("[\n {\"a\": 1}]", "jq -c '.[]'"),
                refusal("{\n \"a\": 1\n}", "not JSON Lines"),
                refusal(
                        "a,b\n1,2\n" + ",".repeat(CsvRecords.MAX_FIELDS),
                        "Line 3 has more than 16384 fields"),
                arguments(
                        gzip("a,b\n1,2\n\"" + "x".repeat(CheckedReader.MAX_ROW_CHARS + 20_000)),
                        "begins in line 3 has more than"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource
    void refused(byte[] file, String reason) {
        assertThatThrownBy(() -> Reading.of(file, Reading.NO_FLAGS, null))
                .isInstanceOf(FlussLiteException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void textIsKeptAsItIs() throws IOException {
        assertThat(Reading.of("a,b\n x ,\"\"\n\"\",\"\"\n,\"\ud83d\udfff\r\n\"\"\"\n").rows())
                .containsExactly("[ x , ]", "[, ]", "[null, \ud83d\udfff\r\n\"]");
    }

    @Test
    void aTablesNamesTellItsHeaderFromLinesOfTheSameShape() throws IOException {
        Schema pair =
                Schema.builder()
                        .column("order_id", DataType.INT)
                        .column("note", DataType.STRING)
                        .build();
        Reading reading = Reading.of("Author,Ada\nNOTE,Order ID\nx,1\n", pair);
        assertThat(reading.rows()).containsExactly("[1, x]");
        assertThat(reading.notes())
                .containsExactly(
                        "Took line 2 as the header, and passed over what is above it. If that is wrong, name the --header-line.");

        Schema single = Schema.builder().column("tags", DataType.STRING).build();
        assertThat(Reading.of("tags\na;b\nc;d\n", single).rows()).containsExactly("[a;b]", "[c;d]");
    }

    @Test
    void aBadRowDoesNotMakeTheHeaderATitle() throws IOException {
        Reading reading = Reading.of("id,tags\n1,a;b;c\n2,d;e;f\n3,g,h;i;j\n4,k;l;m\n");
        assertThat(reading.columns()).isEqualTo("id BIGINT, tags STRING");
        assertThat(reading.badRows())
                .singleElement()
                .asString()
                .startsWith("Line 4: The row has 3 fields");
    }

    @Test
    void aFileThatChangesBetweenReadingsIsRefused(@TempDir Path folder) throws IOException {
        Path path = Files.writeString(folder.resolve("a.csv"), "a\n1\n");
        try (Input input = Input.of(path, UTF_8)) {
            TableFile.survey(input, Reading.NO_FLAGS, Optional.empty(), List.of(), read -> {});
            Files.writeString(path, "a\n2\n");
            assertThatThrownBy(
                            () ->
                                    TableFile.survey(
                                            input,
                                            Reading.NO_FLAGS,
                                            Optional.empty(),
                                            List.of(),
                                            read -> {}))
                    .hasMessageContaining("It changed while");
        }
    }

    private static Arguments text(String name, String text) {
        return arguments(name, text.getBytes(UTF_8));
    }

    private static Arguments refusal(String text, String reason) {
        return arguments(text.getBytes(UTF_8), reason);
    }

    private static byte[] gzip(String... members) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (String member : members) {
            try (OutputStream out = new GZIPOutputStream(bytes)) {
                out.write(member.getBytes(UTF_8));
            }
        }
        return bytes.toByteArray();
    }
}
