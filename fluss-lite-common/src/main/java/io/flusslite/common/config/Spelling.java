package io.flusslite.common.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds what a mistyped name was meant to be. */
public final class Spelling {
    private static final int MAX_COMPARED_CHARS = 256;

    private Spelling() {}

    /** The first of the candidates that takes the fewest edits to reach, ignoring case. */
    public static Optional<String> nearest(String typed, Collection<String> candidates) {
        String start = comparable(typed);
        return candidates.stream().min(Comparator.comparingInt(c -> edits(start, comparable(c))));
    }

    /** Says that a name is none of the {@code known} ones, of which there is at least one. */
    public static String unknown(String what, String typed, Collection<String> known) {
        return "There is no %s '%s'. Did you mean '%s'?"
                .formatted(what, typed, nearest(typed, known).orElseThrow());
    }

    private static String comparable(String name) {
        return name.substring(0, Math.min(name.length(), MAX_COMPARED_CHARS))
                .toLowerCase(Locale.ROOT);
    }

    /** Levenshtein distance, one row of its table at a time. */
    private static int edits(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0];
            row[0] = i + 1;
            for (int j = 0; j < to.length(); j++) {
                int replace = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replace, Math.min(row[j], row[j + 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
