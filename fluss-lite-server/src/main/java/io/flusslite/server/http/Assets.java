package io.flusslite.server.http;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The console's files, which are resources of this package. */
final class Assets {
    private static final Pattern NAME = Pattern.compile("[a-z]+\\.(html|css|js|svg)");
    private static final Map<String, String> TYPES =
            Map.of(
                    "html",
                    "text/html",
                    "css",
                    "text/css",
                    "js",
                    "text/javascript",
                    "svg",
                    "image/svg+xml");

    private Assets() {}

    static Answer find(String name) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            return Router.notFound();
        }
        try (InputStream file = Assets.class.getResourceAsStream("console/" + name)) {
            return file == null
                    ? Router.notFound()
                    : Answer.of(
                            200,
                            TYPES.get(parts.group(1)) + "; charset=utf-8",
                            file.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
