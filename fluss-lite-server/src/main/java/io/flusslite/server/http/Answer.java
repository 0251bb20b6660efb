package io.flusslite.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Failure;
import java.util.Map;
import java.util.TreeMap;

/** A response. */
record Answer(int status, Map<String, String> headers, byte[] body) {
    static Answer of(int status, String contentType, byte[] body) {
        return new Answer(status, Map.of("Content-Type", contentType), body);
    }

    static Answer text(int status, String line) {
        return of(status, "text/plain; charset=utf-8", (line + "\n").getBytes(UTF_8));
    }

    static Answer json(int status, Object value) {
        return of(status, "application/json", Json.writeWithQuotedLongs(value));
    }

    static Answer error(int status, ErrorCode code, String template, Object... arguments) {
        return json(status, Failure.of(FlussLiteException.of(code, template, arguments)));
    }

    static Answer error(FlussLiteException failure) {
        int status =
                switch (failure.code()) {
                    case INVALID_ARGUMENT, LIMIT_EXCEEDED -> 400;
                    case UNAUTHENTICATED -> 401;
                    case FORBIDDEN -> 403;
                    case TABLE_NOT_FOUND -> 404;
                    default -> failure.code().isRetriable() ? 503 : 500;
                };
        Answer answer = json(status, Failure.of(failure));
        return status == 401
                ? answer.with("WWW-Authenticate", "Basic realm=\"fluss-lite\", charset=\"UTF-8\"")
                : answer;
    }

    Answer with(String header, String value) {
        Map<String, String> more = new TreeMap<>(headers);
        more.put(header, value);
        return new Answer(status, more, body);
    }

    Answer without(String header) {
        Map<String, String> rest = new TreeMap<>(headers);
        rest.remove(header);
        return new Answer(status, rest, body);
    }
}
