package io.flusslite.testkit.flink;

import io.flusslite.common.error.FlussLiteException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds, in Flink's long chains of causes, the part that a user can act on. */
public final class Failures {
    private static final int MAX_CAUSES = 100;

    /** What follows the useful part: a stack trace sent as text, or the parser's every choice. */
    private static final Pattern TAIL =
            Pattern.compile("(?s)\\s*\\n(\\tat |Was expecting one of:).*");

    private static final Pattern CLASS_NAME =
            Pattern.compile("^([a-z]\\w*\\.)+[\\w$]+(Exception|Error): ");

    private Failures() {}

    /** One message with no stack trace: our own if there is one, or else the root cause's. */
    public static String describe(Throwable failure) {
        List<Throwable> chain =
                Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                        .limit(MAX_CAUSES)
                        .toList();
        for (Throwable cause : chain) {
            if (cause instanceof FlussLiteException) {
                return text(cause);
            }
        }
        Throwable root = chain.get(chain.size() - 1);
        if (chain.size() == 1 || !root.getClass().getName().startsWith("java.")) {
            return text(root);
        }
        // The JDK's "For input string" and the like need the context of whoever caught them.
        String context = text(chain.get(chain.size() - 2));
        return context.contains(text(root)) ? context : context + " (" + text(root) + ")";
    }

    private static String text(Throwable failure) {
        String message =
                Objects.requireNonNullElse(
                        failure.getMessage(), failure.getClass().getSimpleName());
        int lastCause = message.lastIndexOf("\nCaused by: ");
        String own =
                lastCause < 0 ? message : message.substring(lastCause + "\nCaused by: ".length());
        return CLASS_NAME.matcher(TAIL.matcher(own).replaceFirst("")).replaceFirst("").strip();
    }
}
