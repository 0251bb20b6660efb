package io.flusslite.server.ingest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads nested values. An ARRAY is a JSON array and a ROW an object. A MAP is an object too, as is
 * a MULTISET, from element to count; their keys are the text of a value.
 */
final class JsonValues {
    static final JsonFactory JSON =
            JsonFactory.builder()
                    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                    .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                    .streamReadConstraints(
                            StreamReadConstraints.builder()
                                    .maxStringLength(Integer.MAX_VALUE)
                                    .maxNameLength(Integer.MAX_VALUE)
                                    .build())
                    .build();

    private JsonValues() {}

    static Object parse(DataType type, String text) {
        try (JsonParser json = JSON.createParser(text)) {
            Object value = json.nextToken() == null ? null : read(type, json);
            if (value == null || json.nextToken() != null) {
                throw TextValues.refuse(text, "is not one JSON value of type %s.", type);
            }
            return value;
        } catch (IOException e) {
            throw TextValues.refuse(text, "is no JSON, which is how %s is written.", type.kind());
        }
    }

    /** A scalar's text. An escape can spell half a character, which UTF-8 cannot store. */
    static String text(JsonParser json) throws IOException {
        String text = json.getText();
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            if (text.codePointAt(i) == text.charAt(i) && Character.isSurrogate(text.charAt(i))) {
                throw TextValues.refuse(text, "holds half of a surrogate pair, which is no text.");
            }
        }
        return text;
    }

    private static @Nullable Object read(DataType type, JsonParser json) throws IOException {
        JsonToken token = json.currentToken();
        if (token == JsonToken.VALUE_NULL) {
            return absent(type);
        } else if (type.isScalar() && token.isScalarValue()) {
            return TextValues.parse(type, text(json));
        }
        boolean isArray = type.kind() == DataType.Kind.ARRAY;
        if (token == JsonToken.START_ARRAY
                && (type.kind() == DataType.Kind.MAP || type.kind() == DataType.Kind.MULTISET)) {
            return pairs(type, json);
        }
        if (type.isScalar()
                || token != (isArray ? JsonToken.START_ARRAY : JsonToken.START_OBJECT)) {
            throw TextValues.refuse(json.getText(), "cannot begin a value of type %s.", type);
        }
        return switch (type.kind()) {
            case ARRAY -> elements(type, json);
            case ROW -> fields(type, json);
            default -> entries(type, json);
        };
    }

    private static List<@Nullable Object> elements(DataType type, JsonParser json)
            throws IOException {
        List<@Nullable Object> elements = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            elements.add(read(type.child(0), json));
        }
        return elements;
    }

    private static List<@Nullable Object> fields(DataType type, JsonParser json)
            throws IOException {
        List<String> names = type.fields().stream().map(DataType.Field::name).toList();
        Map<String, @Nullable Object> given = new HashMap<>();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            if (!names.contains(name) || given.containsKey(name)) {
                throw TextValues.refuse(name, "comes twice, or is no field of %s.", type);
            }
            json.nextToken();
            given.put(name, read(type.child(names.indexOf(name)), json));
        }
        List<@Nullable Object> fields = new ArrayList<>();
        for (DataType.Field field : type.fields()) {
            Object value = given.get(field.name());
            fields.add(value == null ? absent(field.type()) : value);
        }
        return fields;
    }

    private static Map<Object, @Nullable Object> entries(DataType type, JsonParser json)
            throws IOException {
        DataType valueType = valueType(type);
        Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String name = text(json);
            Object key = TextValues.parse(type.child(0), name);
            if (entries.containsKey(key)) {
                throw TextValues.refuse(name, "comes twice as a key.");
            }
            json.nextToken();
            entries.put(key, read(valueType, json));
        }
        return entries;
    }

    /** The form of a map that has a NULL key, for which no name can stand. */
    private static Map<@Nullable Object, @Nullable Object> pairs(DataType type, JsonParser json)
            throws IOException {
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            expect(
                    json.currentToken() == JsonToken.START_ARRAY
                            && json.nextToken() != JsonToken.END_ARRAY,
                    json);
            Object key = read(type.child(0), json);
            expect(!entries.containsKey(key) && json.nextToken() != JsonToken.END_ARRAY, json);
            entries.put(key, read(valueType(type), json));
            expect(json.nextToken() == JsonToken.END_ARRAY, json);
        }
        return entries;
    }

    private static void expect(boolean inPlace, JsonParser json) throws IOException {
        if (!inPlace) {
            throw TextValues.refuse(
                    json.getText(),
                    "is out of place. Write a map as an object, or as [key, value] pairs with each key once.");
        }
    }

    private static DataType valueType(DataType map) {
        return map.kind() == DataType.Kind.MAP ? map.child(1) : DataType.INT.notNull();
    }

    private static @Nullable Object absent(DataType type) {
        if (!type.nullable()) {
            throw FlussLiteException.invalid("A part of type %s is null or missing.", type);
        }
        return null;
    }
}
