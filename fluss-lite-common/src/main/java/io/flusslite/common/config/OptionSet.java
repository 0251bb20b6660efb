package io.flusslite.common.config;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All the options of one area. Each key under its prefixes is used, warned about or refused.
 *
 * @param prefixes the keys that this set answers for; the empty prefix claims them all
 * @param ignored Apache Fluss's tuning options, which have no meaning here
 * @param refused options that would change results and that this version does not offer
 */
public record OptionSet(
        List<String> prefixes,
        List<Option<?>> options,
        List<Foreign> ignored,
        List<Foreign> refused) {
    private static final Logger LOG = LoggerFactory.getLogger(OptionSet.class);

    /** Holds only keys that a set names, so it is small. */
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    /**
     * An option that users bring along and that nothing here reads.
     *
     * @param key a whole key, or a prefix followed by '*'
     * @param harmlessValue a value that asks for what happens anyway, and so is never refused
     */
    public record Foreign(String key, Optional<String> harmlessValue) {
        public static Foreign of(String key) {
            return new Foreign(key, Optional.empty());
        }

        public static Foreign unless(String key, String harmlessValue) {
            return new Foreign(key, Optional.of(harmlessValue));
        }

        public static List<Foreign> all(String... keys) {
            return Stream.of(keys).map(Foreign::of).toList();
        }

        boolean matches(String name) {
            return key.endsWith("*")
                    ? name.startsWith(key.substring(0, key.length() - 1))
                    : name.equals(key);
        }
    }

    /** One set that answers for the keys of both. */
    public OptionSet and(OptionSet other) {
        return new OptionSet(
                concat(prefixes, other.prefixes),
                concat(options, other.options),
                concat(ignored, other.ignored),
                concat(refused, other.refused));
    }

    /** Throws for the first key that is unknown, refused or has a bad value. */
    public void validate(Map<String, String> settings) {
        new TreeMap<>(settings).forEach(this::validate);
    }

    private void validate(String key, String value) {
        Optional<Option<?>> known = options.stream().filter(o -> o.key().equals(key)).findFirst();
        Optional<Foreign> ignoredAs = ignored.stream().filter(f -> f.matches(key)).findFirst();
        Optional<Foreign> refusedAs = refused.stream().filter(f -> f.matches(key)).findFirst();
        if (known.isPresent()) {
            known.get().get(Map.of(key, value));
        } else if (ignoredAs.isPresent()) {
            if (WARNED.add(ignoredAs.get().key())) {
                LOG.warn(
                        "Option '{}' tunes Apache Fluss and has no effect in fluss-lite.",
                        Secrets.nameOnly(key));
            }
        } else if (refusedAs.isPresent()) {
            Optional<String> harmless = refusedAs.get().harmlessValue();
            if (harmless.filter(value.strip()::equalsIgnoreCase).isEmpty()) {
                throw FlussLiteException.of(
                        ErrorCode.UNSUPPORTED,
                        "Option '%s' is not supported by this version of fluss-lite. Remove it%s.",
                        Secrets.nameOnly(key),
                        harmless.map(text -> " or set it to '" + text + "'").orElse(""));
            }
        } else if (prefixes.stream().anyMatch(key::startsWith)) {
            throw FlussLiteException.invalid(
                    "Unknown option '%s'. Did you mean '%s'?",
                    Secrets.nameOnly(key), nearestKey(Secrets.nameOnly(key)));
        }
    }

    private String nearestKey(String key) {
        Stream<String> foreign = concat(refused, ignored).stream().map(Foreign::key);
        return Spelling.nearest(
                        key, Stream.concat(options.stream().map(Option::key), foreign).toList())
                .orElseThrow();
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
