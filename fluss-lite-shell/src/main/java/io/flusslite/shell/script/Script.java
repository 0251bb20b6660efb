package io.flusslite.shell.script;

import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The statements of a file, in order. */
public record Script(String name, List<Statement> statements) {
    /** A comment; a quoted text, a word or any other sign; or an opening that is never closed. */
    private static final Pattern TOKEN =
            Pattern.compile(
                    """
                    (?<comment> (?:--|//)[^\\n]*+ | /\\*.*?\\*/ )
                    | [eE]'(?:[^'\\\\]++|\\\\.)*+' | '[^']*+' | "[^"]*+" | `[^`]*+` | \\w++
                    | (?<unclosed> ['"`] | /\\* )
                    | \\S
                    """,
                    Pattern.COMMENTS | Pattern.DOTALL);

    private static final List<String> OPENS_BLOCK = List.of("STATEMENT", "SET", "BEGIN");
    private static final List<String> CLOSES_BLOCK = List.of(";", "END", ";");

    public static Script read(Path file) {
        if (Files.isDirectory(file)) {
            throw FlussLiteException.invalid("%s is a folder. Name a file of SQL.", file);
        }
        try (InputStream in = Files.newInputStream(file)) {
            return read(file.toString(), in);
        } catch (NoSuchFileException e) {
            throw FlussLiteException.invalid("There is no file %s.", file.toAbsolutePath());
        } catch (IOException e) {
            throw FlussLiteException.from(e).during("Cannot read " + file);
        }
    }

    public static Script read(String name, InputStream in) throws IOException {
        return parse(name, ScriptText.read(name, in));
    }

    /** Splits at each semicolon outside quotes, comments and a statement set's BEGIN and END. */
    static Script parse(String name, String text) {
        List<Statement> statements = new ArrayList<>();
        List<String> tokens = new ArrayList<>();
        boolean inBlock = false;
        int previousEnd = 0;
        int start = 0;
        int end = 0;
        int line = 1;
        for (Matcher token = TOKEN.matcher(text); token.find(); ) {
            if (token.group("unclosed") != null) {
                throw FlussLiteException.invalid(
                        "%s, line %d: this %s is never closed.",
                        name, 1 + lineEnds(text, 0, token.start()), token.group());
            }
            if (token.group("comment") != null || (tokens.isEmpty() && token.group().equals(";"))) {
                continue;
            }
            if (tokens.isEmpty()) {
                line += lineEnds(text, start, token.start());
                start = token.start();
            }
            end = token.end();
            tokens.add(token.group().toUpperCase(Locale.ROOT));
            inBlock = endsWith(tokens, OPENS_BLOCK) || (inBlock && !endsWith(tokens, CLOSES_BLOCK));
            if (!inBlock && token.group().equals(";")) {
                statements.add(
                        statement(text, line, previousEnd, start, text.substring(start, end)));
                previousEnd = end;
                tokens.clear();
            }
        }
        if (!tokens.isEmpty()) {
            String sql = text.substring(start, end);
            statements.add(
                    statement(text, line, previousEnd, start, sql.endsWith(";") ? sql : sql + ";"));
        }
        return new Script(name, List.copyOf(statements));
    }

    /** Where a statement stands, for a message. */
    public String placeOf(Statement statement) {
        return name + ", line " + statement.line();
    }

    private static Statement statement(
            String text, int line, int previousEnd, int start, String sql) {
        int column = start - text.lastIndexOf('\n', start);
        return new Statement(line, column, text.substring(previousEnd, start).strip(), sql);
    }

    private static boolean endsWith(List<String> tokens, List<String> last) {
        return tokens.subList(Math.max(0, tokens.size() - last.size()), tokens.size()).equals(last);
    }

    private static int lineEnds(String text, int from, int to) {
        return (int) text.substring(from, to).chars().filter(c -> c == '\n').count();
    }
}
