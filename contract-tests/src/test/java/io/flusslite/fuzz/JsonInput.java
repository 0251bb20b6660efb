package io.flusslite.fuzz;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Turns an input into JSON. Changed bytes seldom get past the parser, so an input is either the
 * text itself, or a list of edits to a valid document.
 */
final class JsonInput {
    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final List<Boolean> IS_TEXT = List.of(true, false);

    /** Each may double the document's size and depth. */
    private static final int MAX_EDITS = 6;

    private static final JsonNode ODD_VALUES =
            parse(
                    """
            [null, true, 0, 1, -1, 65536, 2147483647, 2147483648, -2147483648, 9223372036854775807,
             -9223372036854775808, 1e999, 0.5, "", " ", "\\u0000", "../%s$", "\\ud800", [], [null], [[]], {}]
            """
                            .getBytes(StandardCharsets.UTF_8));

    private enum Edit {
        KEEP,
        REPLACE,
        REMOVE,
        REPEAT,
        ADD,
        COPY
    }

    /** Where a value is: under a name in an object, or else at an index in an array. */
    private record Place(JsonNode parent, String name, int index) {
        JsonNode get() {
            return parent.isObject() ? parent.get(name) : parent.get(index);
        }

        void set(JsonNode value) {
            if (parent instanceof ObjectNode object) {
                object.set(name, value.deepCopy());
            } else {
                ((ArrayNode) parent).set(index, value.<JsonNode>deepCopy());
            }
        }

        void remove() {
            if (parent instanceof ObjectNode object) {
                object.remove(name);
            } else {
                ((ArrayNode) parent).remove(index);
            }
        }

        void repeat() {
            if (parent instanceof ArrayNode array) {
                array.insert(index, get().<JsonNode>deepCopy());
            }
        }
    }

    private JsonInput() {}

    /** A document in both forms, after the choice at an index. */
    static List<byte[]> seeds(int index, byte[] valid) {
        return List.of(
                Inputs.of(index, Inputs.of(0, valid)), Inputs.of(index, Inputs.of(1, new byte[8])));
    }

    /** Likewise for each of several, which an input picks among. */
    static List<byte[]> seeds(List<byte[]> valid) {
        return IntStream.range(0, valid.size())
                .boxed()
                .flatMap(i -> seeds(i, valid.get(i)).stream())
                .toList();
    }

    /** What was decoded can be stored or passed on, and then decodes to the same again. */
    static <T> void requireStable(T value, Function<T, byte[]> write, Function<byte[], T> read) {
        byte[] written = write.apply(value);
        try {
            if (!Arrays.equals(write.apply(read.apply(written)), written)) {
                throw new AssertionError("A value changes when it is written and read: " + value);
            }
        } catch (FlussLiteException e) {
            throw new AssertionError("A value was accepted, and its own JSON is not.", e);
        }
    }

    static byte[] take(ByteBuffer input, byte[] valid) {
        if (Inputs.pick(input, IS_TEXT)) {
            return Inputs.rest(input);
        }
        ArrayNode top = MAPPER.createArrayNode().add(parse(valid));
        for (int edits = 0;
                edits < MAX_EDITS && input.remaining() >= 4 && !top.isEmpty();
                edits++) {
            List<Place> places = new ArrayList<>();
            collect(top, places);
            Edit edit = Inputs.pick(input, List.of(Edit.values()));
            Place place = places.get(input.getChar() % places.size());
            byte operand = input.get();
            int choice = Byte.toUnsignedInt(operand);
            switch (edit) {
                case KEEP -> {}
                case REPLACE -> place.set(ODD_VALUES.get(choice % ODD_VALUES.size()));
                case REMOVE -> place.remove();
                case REPEAT -> place.repeat();
                case ADD -> place.set(LongNode.valueOf(place.get().longValue() + operand));
                case COPY -> place.set(places.get(choice % places.size()).get());
            }
        }
        try {
            return top.isEmpty() ? new byte[0] : MAPPER.writeValueAsBytes(top.get(0));
        } catch (IOException deeperThanJacksonWrites) {
            return "[".repeat(10_000).getBytes(StandardCharsets.UTF_8);
        }
    }

    private static void collect(JsonNode parent, List<Place> places) {
        Iterator<String> names = parent.fieldNames();
        for (int i = 0; i < parent.size(); i++) {
            Place place = new Place(parent, names.hasNext() ? names.next() : "", i);
            places.add(place);
            collect(place.get(), places);
        }
    }

    private static JsonNode parse(byte[] json) {
        try {
            return MAPPER.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
