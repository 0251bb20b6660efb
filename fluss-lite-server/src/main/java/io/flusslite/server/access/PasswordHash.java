package io.flusslite.server.access;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** A password as it is stored: salted, and slow to test. Salt and hash are in Base64. */
public record PasswordHash(String algorithm, int iterations, String salt, String hash) {
    public static final int SALT_BYTES = 16;
    public static final int MIN_CHARS = 8;
    public static final int MAX_CHARS = 256;

    private static final String ALGORITHM = "PBKDF2WithHmacSHA512";

    /** What OWASP asks for with this algorithm. */
    private static final int ITERATIONS = 210_000;

    private static final int HASH_BITS = 256;

    /** No password matches it, and finding that out takes as long as for any other. */
    public static final PasswordHash NONE = new PasswordHash(ALGORITHM, ITERATIONS, "AAAA", "");

    public static PasswordHash of(String password, byte[] salt) {
        requireAcceptable(password);
        Base64.Encoder base64 = Base64.getEncoder();
        return new PasswordHash(
                ALGORITHM,
                ITERATIONS,
                base64.encodeToString(salt),
                base64.encodeToString(derive(ALGORITHM, ITERATIONS, salt, password)));
    }

    public static String requireAcceptable(String password) {
        if (password.length() < MIN_CHARS
                || password.length() > MAX_CHARS
                || password.chars().anyMatch(Character::isISOControl)) {
            throw FlussLiteException.invalid(
                    "A password must be one line of %d to %d characters.", MIN_CHARS, MAX_CHARS);
        }
        return password;
    }

    public boolean matches(String password) {
        Base64.Decoder base64 = Base64.getDecoder();
        return MessageDigest.isEqual(
                base64.decode(hash), derive(algorithm, iterations, base64.decode(salt), password));
    }

    @Override
    public String toString() {
        return algorithm;
    }

    private static byte[] derive(String algorithm, int iterations, byte[] salt, String password) {
        try {
            return SecretKeyFactory.getInstance(algorithm)
                    .generateSecret(
                            new PBEKeySpec(password.toCharArray(), salt, iterations, HASH_BITS))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw FlussLiteException.of(
                    ErrorCode.UNSUPPORTED,
                    "This JVM cannot hash passwords with %s (%s).",
                    algorithm,
                    e);
        }
    }
}
