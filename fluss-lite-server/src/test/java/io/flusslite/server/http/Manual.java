package io.flusslite.server.http;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The page on operating, for tests that hold it against the server. */
final class Manual {
    private Manual() {}

    /** The first group of each match. */
    static List<String> find(String pattern) throws IOException {
        return Pattern.compile(pattern, Pattern.MULTILINE)
                .matcher(Files.readString(Path.of("../docs/operating.md")))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
