package io.flusslite.client;

import java.security.SecureRandom;

/** Numbers by which the server tells callers apart, even those that started at the same moment. */
final class Tokens {
    private static final SecureRandom RANDOM = new SecureRandom();

    private Tokens() {}

    /** Positive, since 0 stands for no writer. */
    static long next() {
        return RANDOM.nextLong(1, Long.MAX_VALUE);
    }
}
