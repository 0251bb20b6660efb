package io.flusslite.shell.script;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps the passwords in a session's statements out of all that the session shows or stores. In SQL
 * they are found by their option's name. Flink repeats them in other forms, in errors, plans and
 * job names, so there they are found by their text. Thread-safe.
 */
public final class Passwords {
    private static final String HIDDEN = "******";

    /** A shorter one would match all over a message, and be guessed from the gaps. */
    private static final int MIN_CHARS = 4;

    private static final int MAX_REMEMBERED = 1_000;

    /**
     * Any connector's secret option, or ours however it is mistyped; then a proper literal, or else
     * the rest of the line, since a stray quote leaves no telling where the password ends.
     */
    private static final Pattern OPTION =
            Pattern.compile(
                    """
            (?: (?: password | secret (?:.key)? | jaas\\.config ) ' \\s*+ =
              | sasl\\.password (?![\\w-]) ['"`]?+ \\s*+ [=:]?+ )
            \\s*+ (?: (?: --[^\\n]*+ | /\\*.*?\\*/ ) \\s*+ )*+
            (?: ' (?<literal> [^']*+ (?: '' [^']*+ )*+ ) ' (?= \\s*+ (?: [,);] | -- | /\\* | \\z ) )
              | (?<rest> [^,);\\n] [^\\n]*+ ) )
            """,
                    Pattern.COMMENTS | Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    /** What Flink's parser quotes of a statement, which may be any piece of a password, escaped. */
    private static final Pattern QUOTED_BY_PARSER =
            Pattern.compile(
                    "(?<=Encountered ).*(?= at line \\d)|(?<=Encountered: ).*|(?<=near the keyword ).*(?= at line \\d)");

    /** The latest last. */
    private final Set<String> known = new LinkedHashSet<>();

    private boolean inLatestStatement;

    /** The SQL without its passwords. */
    public static String hideInSql(String sql) {
        return replace(sql, password -> HIDDEN);
    }

    /** Likewise with each character in its place, for a line that is being edited. */
    public static String coverInSql(String sql) {
        return replace(sql, password -> password.replaceAll("[^\\n]", "*"));
    }

    /** Must see each statement before Flink does. */
    public synchronized void remember(String sql) {
        inLatestStatement = false;
        for (Matcher option = OPTION.matcher(sql); option.find(); ) {
            inLatestStatement = true;
            String written = option.group(valueGroup(option));
            if (option.group("literal") == null) {
                written = written.replaceAll("^['\"`]|['\"`\\s,);]+$", "");
            }
            if (written.length() >= MIN_CHARS) {
                known.add(written);
                known.add(written.replace("''", "'"));
            }
        }
        while (known.size() > MAX_REMEMBERED) {
            known.remove(known.iterator().next());
        }
    }

    /** Any text, without the passwords of the statements so far. */
    public synchronized String hide(String text) {
        String hidden =
                inLatestStatement ? QUOTED_BY_PARSER.matcher(text).replaceAll(HIDDEN) : text;
        // One password may be part of another.
        for (String password :
                known.stream()
                        .sorted(Comparator.comparingInt(String::length).reversed())
                        .toList()) {
            hidden = hidden.replace(password, HIDDEN);
        }
        return hidden;
    }

    private static String replace(String sql, UnaryOperator<String> mask) {
        StringBuilder masked = new StringBuilder();
        int copied = 0;
        for (Matcher option = OPTION.matcher(sql); option.find(); ) {
            String value = valueGroup(option);
            masked.append(sql, copied, option.start(value)).append(mask.apply(option.group(value)));
            copied = option.end(value);
        }
        return masked.append(sql, copied, sql.length()).toString();
    }

    private static String valueGroup(Matcher option) {
        return option.group("literal") == null ? "rest" : "literal";
    }
}
