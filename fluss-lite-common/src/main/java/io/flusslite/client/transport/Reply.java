package io.flusslite.client.transport;

/** A server's answer. The payload belongs to the receiver. */
public record Reply<R>(R message, byte[] payload) {}
