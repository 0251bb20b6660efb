package io.flusslite.shell.script;

import io.flusslite.common.error.FlussLiteException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A script as a drill reads it: statements that create and fill tables, and last the job under
 * test.
 */
public record DrillScript(Script script, List<Statement> preparation, Statement job) {
    private static final String SERVERS_KEY = "'bootstrap.servers'";
    private static final Pattern SERVERS =
            Pattern.compile(Pattern.quote(SERVERS_KEY) + "\\s*=\\s*'[^']*'");
    private static final Pattern STARTS_JOB =
            Pattern.compile("(?is)(\\(|(SELECT|WITH|TABLE|INSERT|EXECUTE|COMPILE\\s+AND)\\b).*");
    private static final Pattern LASTS_FOR_A_SESSION =
            Pattern.compile(
                    "(?is)(SET|RESET|USE|LOAD|UNLOAD|ADD|REMOVE|(CREATE|DROP|ALTER)\\s+(TEMPORARY|CATALOG))\\b.*");

    public static DrillScript of(Script script) {
        List<Statement> all = script.statements();
        if (all.isEmpty()) {
            throw FlussLiteException.invalid(
                    "%s has no statement. It should create and fill tables, and end with a streaming SELECT or INSERT.",
                    script.name());
        }
        Statement last = all.get(all.size() - 1);
        if (!STARTS_JOB.matcher(last.sql()).matches()) {
            throw FlussLiteException.invalid(
                    "%s: the last statement is the job to drill, so it must be a streaming SELECT, an INSERT or an EXECUTE PLAN.",
                    script.placeOf(last));
        }
        for (Statement statement : all) {
            if (SERVERS.matcher(statement.sql()).replaceAll("").contains(SERVERS_KEY)) {
                throw FlussLiteException.invalid(
                        "%s: a drill points %s at its own server, and cannot here. Write it as %2$s = 'HOST:PORT'.",
                        script.placeOf(statement), SERVERS_KEY);
            }
        }
        return new DrillScript(script, all.subList(0, all.size() - 1), last);
    }

    /** The script that runs a compiled plan, and nothing else. */
    public static DrillScript ofPlan(Path plan) {
        String sql =
                "EXECUTE PLAN '%s';".formatted(plan.toAbsolutePath().toString().replace("'", "''"));
        return of(new Script(plan.toString(), List.of(new Statement(1, 1, "", sql))));
    }

    /**
     * What is left to do of this preparation, in a new session, once another script's is done. So a
     * changed copy of a script does not create and fill its tables again.
     */
    public List<Statement> preparationAfter(DrillScript done) {
        Set<String> seen =
                done.preparation.stream().map(DrillScript::words).collect(Collectors.toSet());
        return preparation.stream()
                .filter(
                        statement ->
                                LASTS_FOR_A_SESSION.matcher(statement.sql()).matches()
                                        || !seen.contains(words(statement)))
                .toList();
    }

    /**
     * A statement that names the drill's server in place of any other, so that it can harm no real
     * table.
     */
    public static String redirected(Statement statement, String bootstrapServers) {
        return SERVERS.matcher(statement.inPlace())
                .replaceAll(
                        Matcher.quoteReplacement(SERVERS_KEY + " = '" + bootstrapServers + "'"));
    }

    private static String words(Statement statement) {
        return statement.sql().replaceAll("\\s+", " ");
    }
}
