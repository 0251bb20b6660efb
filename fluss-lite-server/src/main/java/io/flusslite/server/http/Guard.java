package io.flusslite.server.http;

import io.flusslite.common.error.ErrorCode;
import java.util.Collection;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Keeps a web page from elsewhere from using its visitor's browser against this port. */
final class Guard {
    /** A browser sends such a header to another origin only with leave, which is never given. */
    static final String INTENT_HEADER = "X-Requested-By";

    /** Sent with every answer. */
    static final Map<String, String> HEADERS =
            Map.of(
                    "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                            + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
                    "X-Content-Type-Options",
                    "nosniff",
                    "X-Frame-Options",
                    "DENY",
                    "Cross-Origin-Resource-Policy",
                    "same-origin",
                    "Referrer-Policy",
                    "same-origin",
                    "Cache-Control",
                    "no-store");

    private static final Pattern PORT = Pattern.compile(":\\d{1,5}$");
    private static final Pattern IP_ADDRESS =
            Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[\\da-f:.]+]");

    private final Set<String> names = new HashSet<>(Set.of("localhost"));

    /** {@code hosts} are this server's own names. A port after one is ignored. */
    Guard(Collection<String> hosts) {
        hosts.forEach(host -> names.add(name(host)));
    }

    /**
     * A page whose own name has been pointed at this address counts as the same origin, and only
     * Host gives it away. No such trick works with an IP address, and no browser leaves Host out.
     */
    Optional<Answer> refusal(Call call) {
        String host = call.header("Host").orElse("localhost");
        if (!names.contains(name(host)) && !IP_ADDRESS.matcher(name(host)).matches()) {
            return forbidden(
                    "This server does not know itself as '%.100s'. Use its IP address, or add the name to http.allowed-hosts.",
                    name(host));
        }
        return call.header("Origin")
                .filter(
                        origin ->
                                !origin.equalsIgnoreCase("http://" + host)
                                        && !origin.equalsIgnoreCase("https://" + host))
                .flatMap(
                        origin ->
                                forbidden(
                                        "A page from '%.100s' may not call this server. A proxy must pass on the Host header.",
                                        origin));
    }

    Optional<Answer> refusalToChange(Call call) {
        return call.method().equals("GET")
                        || call.method().equals("HEAD")
                        || call.header(INTENT_HEADER).isPresent()
                ? Optional.empty()
                : forbidden(
                        "A request that changes something needs the header %s, with any value.",
                        INTENT_HEADER);
    }

    private static String name(String host) {
        return PORT.matcher(host).replaceFirst("").toLowerCase(Locale.ROOT);
    }

    private static Optional<Answer> forbidden(String template, String argument) {
        return Optional.of(Answer.error(403, ErrorCode.FORBIDDEN, template, argument));
    }
}
