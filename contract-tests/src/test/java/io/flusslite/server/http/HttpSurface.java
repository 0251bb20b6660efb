package io.flusslite.server.http;

import java.util.List;
import java.util.stream.Stream;

/** Every route of the HTTP port. */
public final class HttpSurface {
    private HttpSurface() {}

    public static Stream<String> lines() {
        return new Site(List.of(), false)
                .routes().stream().map(route -> "route " + route.method() + " " + route.path());
    }
}
