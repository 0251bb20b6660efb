package io.flusslite.flink.schema;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a change as <code>{"change_type":"INSERT","row":{...}}</code>. {@link JsonReader} reads it
 * back.
 */
public final class JsonWriter {
    static final String KIND = "change_type";
    static final String ROW = "row";

    private static final JsonFactory JSON = new JsonFactory();

    @FunctionalInterface
    private interface Printer {
        void print(Object value, JsonGenerator out) throws IOException;

        default void printOrNull(@Nullable Object value, JsonGenerator out) throws IOException {
            if (value == null) {
                out.writeNull();
            } else {
                print(value, out);
            }
        }
    }

    private final Printer printer;

    public JsonWriter(RowType rowType) {
        printer = row(rowType);
    }

    public String write(RowData row) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            out.writeStartObject();
            out.writeStringField(KIND, row.getRowKind().name());
            out.writeFieldName(ROW);
            printer.print(row, out);
            out.writeEndObject();
        }
        return text.toString();
    }

    private static Printer printer(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> (value, out) -> out.writeBoolean((Boolean) value);
            case TINYINT, SMALLINT, INTEGER, BIGINT ->
                    (value, out) -> out.writeNumber(((Number) value).longValue());
            case FLOAT -> (value, out) -> out.writeNumber((float) value);
            case DOUBLE -> (value, out) -> out.writeNumber((double) value);
            case DECIMAL ->
                    (value, out) ->
                            out.writeNumber(((DecimalData) value).toBigDecimal().toPlainString());
            case BINARY, VARBINARY -> (value, out) -> out.writeBinary((byte[]) value);
            case TIME_WITHOUT_TIME_ZONE -> time(type, DateTimeFormatter.ISO_LOCAL_TIME);
            case TIMESTAMP_WITHOUT_TIME_ZONE -> time(type, DateTimeFormatter.ISO_LOCAL_DATE_TIME);
            case ARRAY -> array(Nested.first(type));
            case MAP, MULTISET -> map(type);
            case ROW -> row((RowType) type);
            default -> (value, out) -> out.writeString(Scalars.toJava(type, value).toString());
        };
    }

    /** Always with seconds, which {@code toString} leaves out. */
    private static Printer time(LogicalType type, DateTimeFormatter format) {
        return (value, out) ->
                out.writeString(format.format((TemporalAccessor) Scalars.toJava(type, value)));
    }

    private static Printer row(RowType type) {
        List<String> names = type.getFieldNames();
        List<Printer> printers = type.getChildren().stream().map(JsonWriter::printer).toList();
        List<RowData.FieldGetter> getters =
                IntStream.range(0, names.size()).mapToObj(i -> Nested.field(type, i)).toList();
        return (value, out) -> {
            out.writeStartObject();
            for (int i = 0; i < names.size(); i++) {
                out.writeFieldName(names.get(i));
                printers.get(i).printOrNull(getters.get(i).getFieldOrNull((RowData) value), out);
            }
            out.writeEndObject();
        };
    }

    private static Printer array(LogicalType element) {
        Printer printer = printer(element);
        ArrayData.ElementGetter getter = Nested.elements(element);
        return (value, out) -> {
            ArrayData array = (ArrayData) value;
            out.writeStartArray();
            for (int i = 0; i < array.size(); i++) {
                printer.printOrNull(getter.getElementOrNull(array, i), out);
            }
            out.writeEndArray();
        };
    }

    /** An object if every key is text, and otherwise an array of pairs. */
    private static Printer map(LogicalType type) {
        boolean textKeys = Nested.first(type).is(LogicalTypeFamily.CHARACTER_STRING);
        Printer keyPrinter = printer(Nested.first(type));
        Printer valuePrinter = printer(Nested.value(type));
        ArrayData.ElementGetter keyGetter = Nested.elements(Nested.first(type));
        ArrayData.ElementGetter valueGetter = Nested.elements(Nested.value(type));
        return (value, out) -> {
            ArrayData keys = ((MapData) value).keyArray();
            ArrayData values = ((MapData) value).valueArray();
            if (textKeys && IntStream.range(0, keys.size()).noneMatch(keys::isNullAt)) {
                out.writeStartObject();
                for (int i = 0; i < keys.size(); i++) {
                    out.writeFieldName(keys.getString(i).toString());
                    valuePrinter.printOrNull(valueGetter.getElementOrNull(values, i), out);
                }
                out.writeEndObject();
                return;
            }
            out.writeStartArray();
            for (int i = 0; i < keys.size(); i++) {
                out.writeStartArray();
                keyPrinter.printOrNull(keyGetter.getElementOrNull(keys, i), out);
                valuePrinter.printOrNull(valueGetter.getElementOrNull(values, i), out);
                out.writeEndArray();
            }
            out.writeEndArray();
        };
    }
}
