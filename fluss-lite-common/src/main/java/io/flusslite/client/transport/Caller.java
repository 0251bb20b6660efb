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
            ErrorCode.INVALID_ARGUMENT,
            "The client is closed."),
    NODE(
            "",
            "Check that node's 'advertised.listeners'.",
            ErrorCode.UNAVAILABLE,
            "The link to the other node is closed.");

    final String timeoutSetting;
    final String addressAdvice;

    private final ErrorCode closedCode;
    private final String closedMessage;

    Caller(
            String timeoutSetting,
            String addressAdvice,
            ErrorCode closedCode,
            String closedMessage) {
        this.timeoutSetting = timeoutSetting;
        this.addressAdvice = addressAdvice;
        this.closedCode = closedCode;
        this.closedMessage = closedMessage;
    }

    FlussLiteException closedFailure() {
        return new FlussLiteException(closedCode, closedMessage);
    }
}
