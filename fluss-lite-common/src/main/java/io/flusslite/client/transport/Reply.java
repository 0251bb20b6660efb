package io.flusslite.client.transport;

import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;

/** A server's answer. The payload belongs to the receiver. */
public record Reply<R>(R message, byte[] payload) {
    static <R> Reply<R> parse(Api<?, R> api, Reply<byte[]> reply) {
        return new Reply<>(
                Json.read(reply.message(), api.response(), "The server's answer"), reply.payload());
    }
}
