package io.flusslite.server.export;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.type.DataType;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The text and the JSON of {@link JavaValues}. Both lose nothing.
 *
 * <p>Bytes are base64, dates and times ISO-8601, and decimals plain. An ARRAY is a JSON array and a
 * ROW an object. A MAP is an object too, as is a MULTISET, from element to count. No name can stand
 * for a NULL key, so a map that has one is an array of pairs.
 */
public final class ValueText {
    static final JsonFactory JSON = new JsonFactoryBuilder().rootValueSeparator("").build();

    private interface Writing {
        void to(JsonGenerator json) throws IOException;
    }

    private ValueText() {}

    public static String text(DataType type, Object value) {
        return switch (type.kind()) {
            case DECIMAL -> ((BigDecimal) value).toPlainString();
            case BINARY, VARBINARY -> Base64.getEncoder().encodeToString((byte[]) value);
            // Their own toString leaves out seconds that are zero.
            case TIME -> DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value);
            case TIMESTAMP -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format((LocalDateTime) value);
            case ARRAY, MULTISET, MAP, ROW -> json(type, value);
            default -> value.toString();
        };
    }

    public static String json(DataType type, @Nullable Object value) {
        return collect(json -> write(json, type, value));
    }

    /** A row as an object. */
    public static String json(List<Column> columns, RowBatch batch, int row) {
        return collect(json -> write(json, columns, batch, row));
    }

    static void write(JsonGenerator json, List<Column> columns, RowBatch batch, int row)
            throws IOException {
        json.writeStartObject();
        for (int i = 0; i < columns.size(); i++) {
            DataType type = columns.get(i).type();
            json.writeFieldName(columns.get(i).name());
            write(json, type, JavaValues.get(batch.column(i), type, row));
        }
        json.writeEndObject();
    }

    /** NaN and the infinities are numbers neither in JSON nor in a spreadsheet. */
    static boolean isNumber(Object value) {
        return value instanceof BigDecimal
                || (value instanceof Number number && Double.isFinite(number.doubleValue()));
    }

    private static void write(JsonGenerator json, DataType type, @Nullable Object value)
            throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof Boolean truth) {
            json.writeBoolean(truth);
        } else if (isNumber(value)) {
            json.writeNumber(text(type, value));
        } else if (value instanceof Map<?, ?> map) {
            writeMap(json, type, map);
        } else if (value instanceof List<?> parts) {
            writeParts(json, type, parts);
        } else {
            json.writeString(text(type, value));
        }
    }

    private static void writeParts(JsonGenerator json, DataType type, List<?> parts)
            throws IOException {
        if (type.kind() == DataType.Kind.ARRAY) {
            json.writeStartArray();
            for (Object element : parts) {
                write(json, type.child(0), element);
            }
            json.writeEndArray();
        } else {
            json.writeStartObject();
            for (int i = 0; i < parts.size(); i++) {
                json.writeFieldName(type.fields().get(i).name());
                write(json, type.child(i), parts.get(i));
            }
            json.writeEndObject();
        }
    }

    private static void writeMap(JsonGenerator json, DataType type, Map<?, ?> map)
            throws IOException {
        DataType valueType = type.kind() == DataType.Kind.MAP ? type.child(1) : DataType.INT;
        if (map.keySet().stream().anyMatch(Objects::isNull)) {
            json.writeStartArray();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                json.writeStartArray();
                write(json, type.child(0), entry.getKey());
                write(json, valueType, entry.getValue());
                json.writeEndArray();
            }
            json.writeEndArray();
        } else {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                json.writeFieldName(text(type.child(0), requireNonNull(entry.getKey())));
                write(json, valueType, entry.getValue());
            }
            json.writeEndObject();
        }
    }

    private static String collect(Writing writing) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            writing.to(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
