package io.flusslite.client.transport;

import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.Wire;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * A request as it is sent. Its payload stays in the pieces in which it was made.
 *
 * @param waitMillis how long it asks the server to hold the answer back
 */
record Frame(int apiId, byte[] message, List<byte[]> payload, int waitMillis) {
    static <Q> Frame of(Api<Q, ?> api, Q request, List<byte[]> payload) {
        int waitMillis = request instanceof DataMessages.Fetch fetch ? fetch.maxWaitMillis() : 0;
        return new Frame(api.id(), Json.write(request), payload, waitMillis);
    }

    /** The prefix under an id. Throws if the request is too large. */
    Wire wire(int requestId) {
        long payloadBytes = 0;
        for (byte[] piece : payload) {
            payloadBytes += piece.length;
        }
        return new Wire(
                requestId, apiId, message.length, (int) Math.min(payloadBytes, Integer.MAX_VALUE));
    }

    void writeTo(OutputStream out, Wire wire) throws IOException {
        out.write(wire.prefix());
        out.write(message);
        for (byte[] piece : payload) {
            out.write(piece);
        }
        out.flush();
    }
}
