package io.flusslite.flink.schema;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Parses JSON into maps, lists and the text of each scalar. Jackson's own tree would choose a class
 * for a number before its column is known, and so lose a decimal's digits or the sign of a zero.
 */
final class JsonTree {
    private static final JsonFactory JSON =
            JsonFactory.builder()
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                    .streamReadConstraints(
                            StreamReadConstraints.builder()
                                    .maxStringLength(2 * Limits.MAX_ROW_BYTES)
                                    .maxNameLength(Limits.MAX_ROW_BYTES)
                                    .build())
                    .build();

    private JsonTree() {}

    static Map<?, ?> parseObject(String text) {
        try (JsonParser in = JSON.createParser(text)) {
            if (in.nextToken() == JsonToken.START_OBJECT
                    && value(in) instanceof Map<?, ?> object
                    && in.nextToken() == null) {
                return object;
            }
            throw FlussLiteException.invalid(
                    "'%.100s' is not one JSON object. Give an object for each row.", text);
        } catch (IOException e) {
            throw FlussLiteException.invalid(
                    "'%.100s' is not JSON: %s",
                    text, e instanceof JacksonException json ? json.getOriginalMessage() : e);
        }
    }

    private static @Nullable Object value(JsonParser in) throws IOException {
        if (in.currentToken() == JsonToken.START_OBJECT) {
            Map<String, @Nullable Object> object = new LinkedHashMap<>();
            while (in.nextToken() != JsonToken.END_OBJECT) {
                String name = in.currentName();
                in.nextToken();
                object.put(name, value(in));
            }
            return object;
        } else if (in.currentToken() == JsonToken.START_ARRAY) {
            List<@Nullable Object> array = new ArrayList<>();
            while (in.nextToken() != JsonToken.END_ARRAY) {
                array.add(value(in));
            }
            return array;
        }
        return in.currentToken() == JsonToken.VALUE_NULL ? null : in.getText();
    }
}
