package io.flusslite.flink.schema;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Public, as Flink wants of the classes within. */
public class ReadySchemasTest {
    private static final RowType ALL =
            type(
                    """
            b BOOLEAN, t TINYINT, s SMALLINT, i INT, l BIGINT, f FLOAT, d DOUBLE, m DECIMAL(38, 10), c CHAR(4), v STRING, y BYTES,
            dt DATE, tm TIME(3), ts TIMESTAMP(9), tz TIMESTAMP_LTZ(6), ns ARRAY<INT>, days ARRAY<DATE>, by_name MAP<STRING, ROW<n INT, w STRING>>,
            bag MULTISET<INT>, ps ARRAY<ROW<n INT, w STRING>>""");
    private static final String FULL =
            """
            {"change_type":"UPDATE_BEFORE","row":{"b":true,"t":-128,"s":32767,"i":-1,"l":9223372036854775807,"f":-0.0,"d":"NaN",\
            "m":1234567890123456789012345678.0000000001,"c":"BLUE","v":"größe \\"☃\\"\\n","y":"AP8=","dt":"0001-01-01","tm":"23:59:00",\
            "ts":"1969-12-31T23:59:59.999999999","tz":"2030-01-02T03:04:05.000006Z","ns":[1,2],"days":[null,"2030-01-01"],\
            "by_name":[[null,{"n":1,"w":null}]],"bag":[[7,2]],"ps":[{"n":2,"w":"x"},null]}}""";

    /** For a CHAR column. */
    public enum Colour {
        BLUE
    }

    /** Gives a POJO an inherited field. */
    public static class Base {
        int n;
    }

    /** A POJO with a private field. */
    public static final class Part extends Base {
        private String w;
    }

    /** A field for each type of column. */
    @SuppressWarnings("ArrayRecordComponent")
    public record All(
            Boolean b,
            Byte t,
            Short s,
            Integer i,
            Long l,
            Float f,
            Double d,
            RowKind kind,
            BigDecimal m,
            Colour c,
            String v,
            byte[] y,
            LocalDate dt,
            LocalTime tm,
            LocalDateTime ts,
            Instant tz,
            int[] ns,
            List<LocalDate> days,
            Map<String, Part> byName,
            Map<Integer, Integer> bag,
            Part[] ps) {}

    /** Wider than its columns. */
    public record Wide(double userId, long n) {}

    /** Narrower than its columns. */
    public record Narrow(int userId, byte n) {}

    /** Has two fields for one column. */
    public record Twice(int userId, int user_id) {}

    /** Has a nested row. */
    public record Outer(Part p) {}

    record Hidden(int n) {}

    @Test
    void everyTypeSurvivesJsonARecordAndFlinksSerializer() throws Exception {
        SerializerConfigImpl noKryo = new SerializerConfigImpl();
        noKryo.setGenericTypes(false);
        TypeSerializer<All> serializer = ObjectTypes.of(All.class).createSerializer(noKryo);
        String nulls =
                ALL.getFieldNames().stream()
                        .map(name -> '"' + name + "\":null")
                        .collect(joining(",", "{\"change_type\":\"DELETE\",\"row\":{", "}}"));

        for (String json :
                List.of(
                        FULL,
                        FULL.replace("[[null,{\"n\":1,\"w\":null}]]", "{\"k\":null}"),
                        nulls)) {
            RowData binary = new RowDataSerializer(ALL).toBinaryRow(new JsonReader(ALL).read(json));
            DataOutputSerializer bytes = new DataOutputSerializer(64);
            serializer.serialize(
                    serializer.copy(new ObjectReader<>(All.class, ALL).read(binary)), bytes);
            All sent = serializer.deserialize(new DataInputDeserializer(bytes.getCopyOfBuffer()));

            assertThat(new JsonWriter(ALL).write(new ObjectWriter<>(All.class, ALL).write(sent)))
                    .isEqualTo(json);
        }
    }

    @Test
    void numbersWidenAndNamesMatchLoosely() {
        RowType stored = type("n SMALLINT, USER_ID INT");

        assertThat(ObjectReader.columns(Wide.class, List.of("n", "other", "USER_ID")))
                .containsExactly("USER_ID", "n");
        assertThat(new ObjectReader<>(Wide.class, stored).read(GenericRowData.of((short) 1, 2)))
                .isEqualTo(new Wide(2, 1));
        assertThat(new ObjectWriter<>(Narrow.class, stored).write(new Narrow(2, (byte) 1)))
                .isEqualTo(GenericRowData.of((short) 1, 2));
        assertThatThrownBy(
                        () ->
                                new ObjectReader<>(Wide.class, stored)
                                        .read(GenericRowData.of(null, 2)))
                .hasMessage(
                        "Column 'n' is NULL, which field 'Wide.n' cannot hold. Declare the field as Long.");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            read  | Narrow | user_id BIGINT, n TINYINT           | Field 'Narrow.userId' is a int, which does not fit column 'user_id' of type BIGINT. Declare it as Long.
            write | Wide   | user_id DOUBLE, n INT               | Field 'Wide.n' is a long, which does not fit column 'n'
            read  | Narrow | n TINYINT                           | field 'userId' matches none
            read  | Narrow | user_id INT, USERID INT, n TINYINT  | field 'userId' matches several
            read  | Twice  | user_id INT                         | two fields for column 'user_id'
            write | Narrow | user_id INT, n INT, more INT        | no field for column 'more'
            read  | Outer  | p ROW<n INT, w DATE>                | 'Outer.p.w' is a java.lang.String, which does not fit column 'p.w'
            read  | Hidden | n INT                               | Make it public
            """)
    void aClassThatDoesNotFitIsRefused(String way, String name, String columns, String message)
            throws Exception {
        Class<?> given = Class.forName(getClass().getName() + "$" + name);

        assertThatThrownBy(
                        () -> {
                            if (way.equals("read")) {
                                FlussLiteDeserializationSchema.of(given).check(type(columns));
                            } else {
                                FlussLiteSerializationSchema.of(given).check(type(columns));
                            }
                        })
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            {"t":128}                      | Column 't' has type TINYINT
            {"i":1.5}                      | Column 'i'
            {"f":1e39}                     | Column 'f'
            {"m":1e999999999}              | Column 'm'
            {"v":{}}                       | Column 'v'
            {"bag":[[1]]}                  | Column 'bag'
            {"ps":[{"n":"x"}]}             | Column 'ps[].n'
            {"nope":1}                     | 'nope' is none of the columns
            {"i":1,"i":2}                  | is not JSON
            {"ns":[1                       | is not JSON
            {} {}                          | not one JSON object
            {"change_type":"up","row":{}}  | expected one of
            """)
    void badJsonIsRefused(String json, String message) {
        assertThatThrownBy(() -> new JsonReader(ALL).read(json))
                .isInstanceOf(FlussLiteException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aStreamsDeclaredTypeIsChecked() {
        RowType table = type("n BIGINT NOT NULL, w VARCHAR(3)");
        var rows = FlussLiteSerializationSchema.row();
        var data = FlussLiteSerializationSchema.rowData();

        rows.checkInput(Types.ROW_NAMED(new String[] {"w", "n"}, Types.STRING, Types.LONG), table);
        data.checkInput(InternalTypeInfo.of(type("a BIGINT, b STRING")), table);
        assertThatThrownBy(() -> rows.checkInput(Types.ROW(Types.INT, Types.STRING), table))
                .hasMessageContaining("'f0' is a Integer, which does not fit column 'n'");
        assertThatThrownBy(
                        () -> data.checkInput(InternalTypeInfo.of(type("a INT, b STRING")), table))
                .hasMessageContaining("'a' is a INT, which does not fit column 'n'");
    }

    private static RowType type(String columns) {
        return (RowType)
                LogicalTypeParser.parse(
                        "ROW<" + columns + ">", ReadySchemasTest.class.getClassLoader());
    }
}
