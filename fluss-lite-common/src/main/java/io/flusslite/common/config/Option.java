package io.flusslite.common.config;

import io.flusslite.common.error.FlussLiteException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A named, typed setting.
 *
 * @param parser throws {@link IllegalArgumentException} with what it expected
 * @param defaultText the default as a user would write it
 */
public record Option<T>(
        String key, Function<String, T> parser, Optional<String> defaultText, String description) {

    public static <T> Option<T> of(
            String key, Function<String, T> parser, String defaultText, String description) {
        return new Option<>(key, parser, Optional.of(defaultText), description);
    }

    public static <T> Option<T> withoutDefault(
            String key, Function<String, T> parser, String description) {
        return new Option<>(key, parser, Optional.empty(), description);
    }

    /** The same option with another parser, for a value that is checked early and used late. */
    public <U> Option<U> readBy(Function<String, U> another) {
        return new Option<>(key, another, defaultText, description);
    }

    /** The value that is set, or else the default, or else an error that asks for one. */
    public T get(Map<String, String> settings) {
        return find(settings)
                .orElseThrow(
                        () -> FlussLiteException.invalid("Set option '%s'. %s", key, description));
    }

    /** The value that is set, or else the default if there is one. */
    public Optional<T> find(Map<String, String> settings) {
        return Optional.ofNullable(settings.get(key)).or(() -> defaultText).map(this::parse);
    }

    private T parse(String text) {
        try {
            return parser.apply(text.strip());
        } catch (IllegalArgumentException e) {
            throw FlussLiteException.invalid(
                    "Option '%s' cannot be %s: %s.",
                    key,
                    Secrets.mayBeSecret(key, text) ? "that" : "'" + text + "'",
                    e.getMessage());
        }
    }
}
