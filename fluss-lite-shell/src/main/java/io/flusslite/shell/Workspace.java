package io.flusslite.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.client.SecurityOptions;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.shell.script.Passwords;
import io.flusslite.testkit.Folders;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a session keeps its files.
 *
 * @param state the user's own, which lasts
 * @param logs this session's, which last for a week
 * @param scratch goes when the session ends
 * @param passwords those that are kept out of the log
 */
record Workspace(Path state, Path logs, Path scratch, Passwords passwords)
        implements AutoCloseable {
    private static final Duration KEEP_LOGS = Duration.ofDays(7);
    private static final String FLINK_LOG = "flink.log";

    /** Must come before any use of Flink, which reads the temporary folder's place only once. */
    static Workspace open() throws IOException {
        String configured = System.getenv("XDG_STATE_HOME");
        Path state =
                configured == null || configured.isEmpty()
                        ? Path.of(System.getProperty("user.home"), ".local", "state", "fluss-lite")
                        : Path.of(configured, "fluss-lite").toAbsolutePath();
        String time =
                DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss")
                        .format(LocalDateTime.now(ZoneId.systemDefault()));
        Path logs = state.resolve("logs").resolve(time + "-" + ProcessHandle.current().pid());
        try {
            Files.createDirectories(logs);
        } catch (IOException e) {
            throw FlussLiteException.invalid(
                    "Cannot create the folder for logs, %s (%s). Point XDG_STATE_HOME at a folder that you can write to.",
                    logs, e);
        }
        Passwords passwords = new Passwords();
        System.setErr(
                new PrintStream(Files.newOutputStream(logs.resolve(FLINK_LOG)), true, UTF_8) {
                    // Each println of a log line or a stack trace comes here whole.
                    @Override
                    public void print(@Nullable String text) {
                        super.print(passwords.hide(String.valueOf(text)));
                    }
                });
        deleteOldLogs(state.resolve("logs"));
        Path scratch = Files.createTempDirectory("fluss-lite-sql-").toAbsolutePath();
        System.setProperty("java.io.tmpdir", scratch.toString());
        return new Workspace(state, logs, scratch, passwords);
    }

    /**
     * A client's options in the form that SQL takes. The file is its owner's alone, and goes with
     * the scratch folder.
     */
    Map<String, String> withPasswordInFile(Map<String, String> connection) throws IOException {
        Map<String, String> options = new HashMap<>(connection);
        String password = options.remove(SecurityOptions.PASSWORD.key());
        if (password != null) {
            Path file = Files.writeString(Files.createTempFile(scratch, "login", null), password);
            options.put(SecurityOptions.PASSWORD_FILE.key(), file.toString());
        }
        return options;
    }

    private static void deleteOldLogs(Path logs) throws IOException {
        long oldest = System.currentTimeMillis() - KEEP_LOGS.toMillis();
        try (DirectoryStream<Path> sessions = Files.newDirectoryStream(logs)) {
            for (Path session : sessions) {
                long written = session.resolve(FLINK_LOG).toFile().lastModified();
                if (written > 0 && written < oldest) {
                    Folders.delete(session);
                }
            }
        }
    }

    @Override
    public void close() {
        Folders.delete(scratch);
    }
}
