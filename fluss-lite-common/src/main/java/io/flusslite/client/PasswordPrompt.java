package io.flusslite.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Optional;

/** Asks a person for a password. */
public interface PasswordPrompt {
    /** Empty if there is nobody to ask. */
    Optional<String> ask(String question);

    /**
     * Asks on the process's terminal, without echo, if standard error is one. {@code
     * System.console()} would not do: there is none once input or output is redirected, as for an
     * import or an export. The shell also turns the echo on again after Ctrl-C.
     */
    static Optional<String> onTerminal(String question) {
        String script =
                """
                test -t 2 && exec </dev/tty && saved=$(stty -g) || exit
                trap 'stty "$saved"; echo >&2' EXIT
                trap 'exit 1' HUP INT QUIT TERM
                stty -echo && printf '%s: ' "$1" >&2 && IFS= read -r typed && printf %s "$typed"
                """;
        try {
            Process shell =
                    new ProcessBuilder(
                                    "/bin/sh",
                                    "-c",
                                    script,
                                    "fluss-lite",
                                    question.replaceAll("\\p{Cc}", "?"))
                            .redirectError(ProcessBuilder.Redirect.INHERIT)
                            .start();
            String typed = new String(shell.getInputStream().readAllBytes(), UTF_8);
            return shell.onExit().join().exitValue() == 0 ? Optional.of(typed) : Optional.empty();
        } catch (IOException noShell) {
            return Optional.empty();
        }
    }
}
