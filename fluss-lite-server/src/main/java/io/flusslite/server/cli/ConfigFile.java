package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import io.flusslite.common.config.Secrets;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/**
 * Reads a server's YAML file. Keys may be dotted or nested, and values stay as they are written.
 */
final class ConfigFile {
    private static final int MAX_BYTES = 1 << 20;

    private ConfigFile() {}

    static Map<String, String> read(Path file) {
        Map<String, String> options = new LinkedHashMap<>();
        try (YAMLParser yaml = new YAMLFactory().createParser(text(file))) {
            for (JsonToken top = yaml.nextToken(); top != null; top = yaml.nextToken()) {
                if (top == JsonToken.START_OBJECT) {
                    readMapping(yaml, "", options);
                } else if (top != JsonToken.VALUE_NULL && !yaml.getText().isEmpty()) {
                    throw refusal(yaml, "expected lines of `key: value`");
                }
            }
        } catch (JacksonException e) {
            throw FlussLiteException.invalid(
                    "%s is not valid YAML%s. Write lines of `key: value`, indent with spaces, and put a value with special characters in single quotes.",
                    file, place(e));
        } catch (NoSuchFileException e) {
            throw FlussLiteException.invalid(
                    "There is no file %s. Check the path after --config.", file);
        } catch (CharacterCodingException e) {
            throw FlussLiteException.invalid(
                    "%s is neither UTF-8 nor UTF-16. Save it as UTF-8.", file);
        } catch (IOException e) {
            throw FlussLiteException.invalid("Cannot read %s (%s).", file, e);
        } catch (FlussLiteException e) {
            throw e.during(file.toString());
        }
        return options;
    }

    private static void readMapping(YAMLParser yaml, String prefix, Map<String, String> options)
            throws IOException {
        while (yaml.nextToken() == JsonToken.FIELD_NAME) {
            String key = prefix + yaml.currentName();
            JsonToken value = yaml.nextToken();
            if (value == JsonToken.START_OBJECT) {
                readMapping(yaml, key + ".", options);
            } else if (value == JsonToken.START_ARRAY
                    || value == JsonToken.VALUE_NULL
                    || yaml.isCurrentAlias()) {
                throw refusal(yaml, "give '" + Secrets.nameOnly(key) + "' one plain value");
            } else if (options.put(key, yaml.getText()) != null) {
                throw refusal(yaml, "'" + Secrets.nameOnly(key) + "' is set twice; remove one");
            }
        }
    }

    private static String text(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw FlussLiteException.invalid(
                        "it is larger than 1mb, so it is no file of options.");
            }
            boolean utf16 =
                    bytes.length > 1 && (bytes[0] & 0xFE) == 0xFE && (bytes[1] & 0xFE) == 0xFE;
            Charset charset = utf16 ? StandardCharsets.UTF_16 : UTF_8;
            String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        }
    }

    private static FlussLiteException refusal(JsonParser yaml, String advice) {
        return FlussLiteException.invalid(
                "line %d: %s.", yaml.currentTokenLocation().getLineNr(), advice);
    }

    /** The parser's own words quote the line, which may hold a secret. */
    private static String place(JacksonException failure) {
        if (failure.getCause() instanceof MarkedYAMLException marked
                && marked.getProblemMark() != null) {
            Mark start =
                    Objects.requireNonNullElse(marked.getContextMark(), marked.getProblemMark());
            int line = marked.getProblemMark().getLine() + 1;
            return " at line %d, column %d%s"
                    .formatted(
                            line,
                            marked.getProblemMark().getColumn() + 1,
                            start.getLine() + 1 == line
                                    ? ""
                                    : ", in what begins at line " + (start.getLine() + 1));
        }
        return "";
    }
}
