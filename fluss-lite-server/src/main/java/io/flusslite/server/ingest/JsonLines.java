package io.flusslite.server.ingest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import io.flusslite.server.ingest.Row.Cell;
import io.flusslite.server.ingest.Row.Form;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One object in each line. Every key that any of them has is a column. */
final class JsonLines implements Layout {
    private static final Pattern DOCUMENT = Pattern.compile("\\s*+(\\[\\s*+[{\\]]|\\{\\h*+\\R)");

    private final Map<String, Integer> columns = new LinkedHashMap<>();

    /** Whether a file with this name and beginning is JSON Lines. Throws for other JSON. */
    static boolean recognizes(String name, String head) {
        if (DOCUMENT.matcher(head).lookingAt()) {
            throw FlussLiteException.invalid(
                    "It is a JSON document, not JSON Lines with one object in each line. Convert it with jq -c '%s'.",
                    head.strip().startsWith("[") ? ".[]" : ".");
        }
        return head.strip().startsWith("{") || name.matches("(?i).*\\.(jsonl|ndjson)(\\.gz)?");
    }

    @Override
    public List<String> names() {
        return List.copyOf(columns.keySet());
    }

    @Override
    public void read(CheckedReader text, Consumer<Row> rows) throws IOException {
        BufferedReader lines = new BufferedReader(text);
        long number = 1;
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (!line.isBlank()) {
                rows.accept(row(number, line));
            }
            text.startRow(++number);
        }
    }

    @Override
    public boolean suggestsDecimalComma() {
        return false;
    }

    @Override
    public List<String> notes() {
        return List.of();
    }

    private Row row(long number, String line) throws IOException {
        Map<String, @Nullable Cell> fields = new LinkedHashMap<>();
        try (JsonParser json = JsonValues.JSON.createParser(line)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                return Row.faulty(number, TextValues.quote(line) + " is no JSON object.");
            }
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                if (fields.containsKey(key)) {
                    return Row.faulty(number, "The key " + TextValues.quote(key) + " comes twice.");
                }
                requireRoom(fields.size(), number);
                fields.put(key, cell(json, line));
            }
            if (json.nextToken() != null) {
                return Row.faulty(number, "More follows the object. Give each a line of its own.");
            }
        } catch (JacksonException e) {
            long at = e.getLocation() == null ? 0 : e.getLocation().getCharOffset();
            return Row.faulty(
                    number,
                    e instanceof JsonEOFException || at >= line.length()
                            ? "The line ends before its JSON does."
                            : "The JSON is not valid at character %s, near %s."
                                    .formatted(
                                            at + 1,
                                            TextValues.quote(
                                                    line.substring((int) Math.max(0, at - 20)))));
        } catch (FlussLiteException e) {
            return Row.faulty(number, String.valueOf(e.getMessage()));
        }
        List<@Nullable Cell> cells = new ArrayList<>(Collections.nCopies(columns.size(), null));
        fields.forEach(
                (key, cell) -> {
                    if (!columns.containsKey(key)) {
                        requireRoom(columns.size(), number);
                        columns.put(ColumnNames.requireShort(key, number), columns.size());
                        cells.add(null);
                    }
                    cells.set(requireNonNull(columns.get(key)), cell);
                });
        return new Row(number, cells, null);
    }

    private static @Nullable Cell cell(JsonParser json, String line) throws IOException {
        return switch (json.nextToken()) {
            case VALUE_NULL -> null;
            case VALUE_STRING -> new Cell(JsonValues.text(json), Form.JSON_STRING);
            case START_ARRAY, START_OBJECT -> {
                int start = (int) json.currentTokenLocation().getCharOffset();
                int end = (int) json.skipChildren().currentLocation().getCharOffset();
                yield new Cell(line.substring(start, end), Form.JSON_VALUE);
            }
            default -> new Cell(json.getText(), Form.JSON_VALUE);
        };
    }

    private static void requireRoom(int keys, long line) {
        if (keys == Limits.MAX_COLUMNS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "By line %d there are more than %d different keys, which is the limit of columns.",
                    line,
                    Limits.MAX_COLUMNS);
        }
    }
}
