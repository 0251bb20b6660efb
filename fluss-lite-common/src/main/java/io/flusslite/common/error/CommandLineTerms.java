package io.flusslite.common.error;

import java.util.List;
import java.util.Map;

/** Rewrites a failure's advice for one who has flags, and none of the client's options. */
final class CommandLineTerms {
    /** Each a pattern, and what takes its place. */
    private static final List<Map.Entry<String, String>> REWRITES =
            List.of(
                    Map.entry(
                            " \\(Tried for \\d+ ms[^)]*\\)|, or raise 'client\\.retry-timeout'",
                            ""),
                    Map.entry("'bootstrap\\.servers'", "--bootstrap"),
                    Map.entry("'client\\.security\\.tls\\.ca'", "--ca"),
                    Map.entry("Set 'client\\.security\\.[^;]*; on the command line,", "Add"),
                    Map.entry("or connect without TLS", "$0: no --tls and no --ca"),
                    Map.entry("Connect by a name", "Give --bootstrap a name"),
                    Map.entry("Renew it on the server", "$0, or correct --bootstrap"),
                    Map.entry(
                            "wrong user name or password\\.",
                            "$0 Check --user, and --password-file or FLUSS_LITE_PASSWORD."),
                    Map.entry(
                            "An admin can give it",
                            "Choose another --user, or have an admin give it"));

    private CommandLineTerms() {}

    static String of(String message) {
        String rewritten = message;
        for (Map.Entry<String, String> rewrite : REWRITES) {
            rewritten = rewritten.replaceAll(rewrite.getKey(), rewrite.getValue());
        }
        return rewritten;
    }
}
