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
            "client.security.tls.ca",
            "Set 'client.security.protocol' to SASL_SSL or SSL; on the command line, --tls or --ca.",
            "Give the server a certificate, or connect without TLS.",
            ErrorCode.INVALID_ARGUMENT,
            "The client is closed."),
    NODE(
            "",
            "Check that node's 'advertised.listeners'.",
            "security.tls.ca",
            "Set 'security.tls.certificate' on this node too.",
            "Set 'security.tls.certificate' on that node too.",
            ErrorCode.UNAVAILABLE,
            "The link to the other node is closed.");

    final String timeoutSetting;
    final String addressAdvice;
    final String caSetting;
    final String tlsAdvice;
    final String plainAdvice;

    private final ErrorCode closedCode;
    private final String closedMessage;

    Caller(
            String timeoutSetting,
            String addressAdvice,
            String caSetting,
            String tlsAdvice,
            String plainAdvice,
            ErrorCode closedCode,
            String closedMessage) {
        this.timeoutSetting = timeoutSetting;
        this.addressAdvice = addressAdvice;
        this.caSetting = caSetting;
        this.tlsAdvice = tlsAdvice;
        this.plainAdvice = plainAdvice;
        this.closedCode = closedCode;
        this.closedMessage = closedMessage;
    }

    FlussLiteException closedFailure() {
        return new FlussLiteException(closedCode, closedMessage);
    }
}
