package io.flusslite.server.http;

import io.flusslite.common.error.FlussLiteException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A request.
 *
 * @param headers by name, in any case
 * @param arguments those of the query, and the one in the route's path
 */
record Call(
        String method, String path, Map<String, String> headers, Map<String, String> arguments) {
    Optional<String> header(String name) {
        return Optional.ofNullable(headers.get(name));
    }

    Call with(String name, String value) {
        Map<String, String> more = new HashMap<>(arguments);
        more.put(name, value);
        return new Call(method, path, headers, more);
    }

    String text(String name) {
        String value = arguments.get(name);
        if (value == null) {
            throw FlussLiteException.invalid("Add '%s' to the query.", name);
        }
        return value;
    }

    /** Empty if the argument is not given. */
    OptionalLong number(String name, long min, long max) {
        String text = arguments.get(name);
        if (text == null) {
            return OptionalLong.empty();
        }
        if (!text.matches("\\d{1,18}")
                || Long.parseLong(text) < min
                || Long.parseLong(text) > max) {
            throw FlussLiteException.invalid(
                    "'%s' must be a whole number from %d to %d, not '%.40s'.",
                    name, min, max, text);
        }
        return OptionalLong.of(Long.parseLong(text));
    }
}
