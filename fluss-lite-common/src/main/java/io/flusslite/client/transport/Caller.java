package io.flusslite.client.transport;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Wire;

/** Who is at this end of a connection. That decides which settings a failure points to. */
enum Caller {
    CLIENT(
            " ('client.request-timeout')",
            "Set 'bootstrap.servers' to the address that the server prints first when it is ready (port "
                    + Wire.DEFAULT_PORT
                    + " by default).",
            "Set 'client.security.protocol' to SASL_SSL or SSL; on the command line, --tls or --ca.",
            new Tls.Advice(
                    "client.security.tls.ca",
                    "Give the server a certificate, or connect without TLS."),
            ErrorCode.INVALID_ARGUMENT,
            "The client is closed."),
    NODE(
            "",
            "Check that node's 'advertised.listeners'.",
            "Set 'security.tls.certificate' on this node too.",
            new Tls.Advice("security.tls.ca", "Set 'security.tls.certificate' on that node too."),
            ErrorCode.UNAVAILABLE,
            "The link to the other node is closed.");

    final String timeoutSetting;
    final String addressAdvice;
    final String tlsAdvice;
    final Tls.Advice handshakeAdvice;

    private final ErrorCode closedCode;
    private final String closedMessage;

    Caller(
            String timeoutSetting,
            String addressAdvice,
            String tlsAdvice,
            Tls.Advice handshakeAdvice,
            ErrorCode closedCode,
            String closedMessage) {
        this.timeoutSetting = timeoutSetting;
        this.addressAdvice = addressAdvice;

        this.tlsAdvice = tlsAdvice;
        this.handshakeAdvice = handshakeAdvice;
        this.closedCode = closedCode;
        this.closedMessage = closedMessage;
    }

    FlussLiteException closedFailure() {
        return new FlussLiteException(closedCode, closedMessage);
    }
}
