package io.flusslite.shell.script;

/**
 * One statement of a script.
 *
 * @param line where its first word stands, from 1
 * @param column likewise
 * @param comments what stands between the previous statement and that word
 * @param sql from that word to its closing semicolon
 */
public record Statement(int line, int column, String comments, String sql) {
    /** The SQL, moved to where it stands in the file, so that a parser's positions are right. */
    public String inPlace() {
        return "\n".repeat(line - 1) + " ".repeat(column - 1) + sql;
    }
}
