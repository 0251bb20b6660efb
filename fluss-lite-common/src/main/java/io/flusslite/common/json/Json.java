package io.flusslite.common.json;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Maps records to JSON, with snake_case names.
 *
 * <p>No null gets in: every component is required unless it is an {@code Optional}. Unknown fields
 * are ignored. So a format grows compatibly by adding {@code Optional} components.
 */
public final class Json {
    private static final String VERSION = "version";

    private static final Pattern JACKSON_ADVICE =
            Pattern.compile(
                    " \\((index|set|but could|start marker|bound as|not recognized as|for `)[ `].*|: not allowed (when|as per) .*|: enable `.*",
                    Pattern.DOTALL);

    /** Twice what the deepest type needs. At Jackson's own limit, a filter overflows the stack. */
    private static final int MAX_DEPTH = 200;

    /** Jackson keeps thousands of the names that it has read, for good. */
    private static final int MAX_NAME_BYTES = 1 << 10;

    /** An object with its place in a list or map. */
    private static final int BYTES_FOR_TOKEN = 48;

    private static final ObjectMapper MAPPER =
            JsonMapper.builder(
                            JsonFactory.builder()
                                    .streamReadConstraints(
                                            StreamReadConstraints.builder()
                                                    .maxNestingDepth(MAX_DEPTH)
                                                    .maxNameLength(MAX_NAME_BYTES)
                                                    .build())
                                    .build())
                    .addModule(new Jdk8Module())
                    .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                    .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
                    .defaultPropertyInclusion(
                            JsonInclude.Value.construct(
                                    JsonInclude.Include.NON_ABSENT, JsonInclude.Include.ALWAYS))
                    .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
                    .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                    .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE)
                    .enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
                    .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                    .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
                    .build();

    private Json() {}

    public static byte[] write(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JacksonException e) {
            throw new IllegalArgumentException("No JSON form for " + value.getClass(), e);
        }
    }

    /** Like {@link #write}, with each long as a string: JavaScript rounds numbers above 2^53. */
    public static byte[] writeWithQuotedLongs(Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator out =
                new JsonGeneratorDelegate(MAPPER.createGenerator(bytes), false) {
                    @Override
                    public void writeNumber(long number) throws IOException {
                        writeString(Long.toString(number));
                    }
                }) {
            MAPPER.writeValue(out, value);
        } catch (IOException e) {
            throw new IllegalArgumentException("No JSON form for " + value.getClass(), e);
        }
        return bytes.toByteArray();
    }

    /** Reads a value. {@code what} names the bytes in an error. */
    public static <T> T read(byte[] json, Class<T> type, String what) {
        try {
            return present(MAPPER.readValue(json, type), what);
        } catch (IOException e) {
            throw unreadable(what, e);
        }
    }

    /**
     * About the most heap that reading the first {@code length} bytes can take, found without it.
     */
    public static long parsedBytes(byte[] json, int length) {
        long tokens = 0;
        for (int i = 0; i < length; i++) {
            byte b = json[i];
            tokens += b == ',' || b == ':' || b == '{' || b == '[' ? 1 : 0;
        }
        return 2L * length + BYTES_FOR_TOKEN * tokens;
    }

    /** The form for anything stored: the record's fields after a {@code version}. */
    public static byte[] writeVersioned(Record value, int version) {
        ObjectNode fields = MAPPER.valueToTree(value);
        return write(MAPPER.createObjectNode().put(VERSION, version).setAll(fields));
    }

    /** Reads what {@link #writeVersioned} wrote, refusing a version above {@code newest}. */
    public static <T> T readVersioned(byte[] json, Class<T> type, int newest, String what) {
        JsonNode tree = read(json, JsonNode.class, what);
        if (!tree.path(VERSION).isInt() || tree.path(VERSION).intValue() < 1) {
            throw FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "%s is damaged: it has no version that is a whole number of 1 or more.",
                    what);
        }
        requireVersion(tree.path(VERSION).intValue(), newest, what);
        try {
            return MAPPER.treeToValue(tree, type);
        } catch (JacksonException e) {
            throw unreadable(what, e);
        }
    }

    /** The one refusal of a newer format, whether it is JSON or binary. */
    public static void requireVersion(int found, int newest, String what) {
        if (found > newest) {
            throw FlussLiteException.of(
                    ErrorCode.INCOMPATIBLE,
                    "%s has format version %d, but this fluss-lite reads only up to version %d."
                            + " Use the newer fluss-lite that wrote it.",
                    what,
                    found,
                    newest);
        }
    }

    private static <T> T present(@Nullable T value, String what) {
        if (value == null) {
            throw FlussLiteException.of(ErrorCode.CORRUPT, "%s is damaged: it is null.", what);
        }
        return value;
    }

    private static FlussLiteException unreadable(String what, IOException e) {
        if (e.getCause() instanceof FlussLiteException refusal) {
            return refusal; // A record's constructor has said what is wrong.
        }
        if ((e instanceof JsonMappingException ? e.getCause() : e)
                instanceof StreamConstraintsException limit) {
            return FlussLiteException.of(
                    ErrorCode.CORRUPT,
                    "%s is past a limit: %s.",
                    what,
                    String.valueOf(limit.getOriginalMessage()).replaceFirst(", from `.*`", ""));
        }
        String reason = e instanceof JacksonException j ? explain(j) : e.toString();
        return new FlussLiteException(ErrorCode.CORRUPT, what + " is damaged: " + reason, e);
    }

    /** Says where the fault is, and leaves out Jackson's advice on how to configure Jackson. */
    private static String explain(JacksonException e) {
        String reason =
                JACKSON_ADVICE.matcher(String.valueOf(e.getOriginalMessage())).replaceFirst("");
        if (e instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()) {
            String path =
                    mapping.getPath().stream()
                            .map(
                                    step ->
                                            step.getFieldName() == null
                                                    ? "[" + step.getIndex() + "]"
                                                    : "." + step.getFieldName())
                            .collect(Collectors.joining());
            boolean absent =
                    reason.startsWith("Null value") || reason.startsWith("Cannot map `null`");
            return absent ? path + " is missing or null." : "at " + path + ": " + reason;
        }
        JsonLocation place = e.getLocation();
        return place == null || place.getLineNr() < 1
                ? reason
                : "in line " + place.getLineNr() + ": " + reason;
    }
}
