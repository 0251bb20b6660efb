package io.flusslite.common.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.util.OptionalInt;

/**
 * The framing of a connection. Numbers are big-endian.
 *
 * <pre>
 * greeting, once each way, client first:
 *   0  4 bytes  "FLIT"
 *   4  int32    the newest protocol version that the sender speaks; both use the lower
 *
 * frame:
 *   0  int32    bytes that follow this field
 *   4  int32    request id, chosen by the client and echoed; answers may come in any order
 *   8  int32    in a request the {@link Api}'s id, in a response OK or FAILED
 *   12 int32    length of the message
 *   16          the message as JSON: the Api's request or response, or a {@link Failure}
 *   ..          the payload: batches or keys, as the message describes
 * </pre>
 *
 * @param code the Api's id, or the status of a response
 */
public record Wire(int requestId, int code, int messageBytes, int payloadBytes) {
    public static final int VERSION = 1;
    public static final int DEFAULT_PORT = 9123;
    public static final int GREETING_BYTES = 8;
    public static final int PREFIX_BYTES = 16;
    public static final int OK = 0;
    public static final int FAILED = 1;

    private static final int MAGIC = 0x464C4954;
    private static final int PREFIX_BYTES_AFTER_LENGTH = PREFIX_BYTES - Integer.BYTES;

    public Wire {
        if (messageBytes < 0 || payloadBytes < 0) {
            throw FlussLiteException.of(ErrorCode.CORRUPT, "A frame has impossible lengths.");
        }
        if ((long) messageBytes + payloadBytes > Limits.MAX_FRAME_BYTES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A frame has %d bytes; the limit is %d. Send less in one request.",
                    (long) messageBytes + payloadBytes,
                    Limits.MAX_FRAME_BYTES);
        }
    }

    public static byte[] greeting() {
        return ByteBuffer.allocate(GREETING_BYTES).putInt(MAGIC).putInt(VERSION).array();
    }

    /** What a server with TLS sends in place of its greeting to a client without. */
    public static byte[] needsTls() {
        return "USE TLS\n".getBytes(UTF_8);
    }

    /** The version that a greeting offers; empty if the bytes are not of this protocol. */
    public static OptionalInt readGreeting(ByteBuffer greeting) {
        int magic = greeting.getInt();
        int version = greeting.getInt();
        return magic == MAGIC && version >= 1 ? OptionalInt.of(version) : OptionalInt.empty();
    }

    /** Reads the first {@link #PREFIX_BYTES} of a frame. */
    public static Wire readPrefix(ByteBuffer prefix) {
        long bodyBytes = (long) prefix.getInt() - PREFIX_BYTES_AFTER_LENGTH;
        int requestId = prefix.getInt();
        int code = prefix.getInt();
        int messageBytes = prefix.getInt();
        return new Wire(
                requestId, code, messageBytes, (int) Math.max(-1, bodyBytes - messageBytes));
    }

    /** The id in a prefix that {@link #readPrefix} refuses, for the answer that says why. */
    public static int claimedRequestId(ByteBuffer prefix) {
        return prefix.getInt(Integer.BYTES);
    }

    public byte[] prefix() {
        return ByteBuffer.allocate(PREFIX_BYTES)
                .putInt(PREFIX_BYTES_AFTER_LENGTH + messageBytes + payloadBytes)
                .putInt(requestId)
                .putInt(code)
                .putInt(messageBytes)
                .array();
    }
}
