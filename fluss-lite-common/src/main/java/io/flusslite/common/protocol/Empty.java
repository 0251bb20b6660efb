package io.flusslite.common.protocol;

/** The message of a call that has nothing to say. */
public record Empty() {}
