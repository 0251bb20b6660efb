package io.flusslite.server.response;

import java.nio.ByteBuffer;
import java.util.List;

/** A response's message, and the buffers that make up its payload. */
public record Response<M>(M message, List<ByteBuffer> payload) {
    public static <M> Response<M> of(M message) {
        return new Response<>(message, List.of());
    }
}
