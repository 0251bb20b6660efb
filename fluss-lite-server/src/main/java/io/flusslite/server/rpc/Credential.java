package io.flusslite.server.rpc;

import io.flusslite.common.error.FlussLiteException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/**
 * A server's certificate, then any intermediate ones, and the private key that belongs to the
 * first.
 */
public record Credential(List<X509Certificate> chain, PrivateKey key) {
    private static final Pattern KEY =
            Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)-----END");

    /** As an option's parser. No message repeats any of the key. */
    public static Credential of(List<X509Certificate> chain, String keyPem) {
        Matcher block = KEY.matcher(keyPem);
        if (!block.find()) {
            throw new IllegalArgumentException(
                    "expected PEM with a line -----BEGIN PRIVATE KEY-----. `openssl pkcs8 -topk8 -nocrypt` converts an RSA, EC or encrypted key");
        }
        PublicKey known = chain.get(0).getPublicKey();
        try {
            PrivateKey key =
                    KeyFactory.getInstance(known.getAlgorithm())
                            .generatePrivate(
                                    new PKCS8EncodedKeySpec(
                                            Base64.getMimeDecoder().decode(block.group(1))));
            if (arePair(key, known)) {
                return new Credential(chain, key);
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException(
                    "it is not the " + known.getAlgorithm() + " key that the certificate needs", e);
        }
        throw new IllegalArgumentException(
                "it is the key of another certificate than the first in security.tls.certificate");
    }

    public Instant expiry() {
        return chain.stream()
                .map(each -> each.getNotAfter().toInstant())
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    @Override
    public String toString() {
        return chain.get(0).getSubjectX500Principal().getName();
    }

    SslContext newContext() {
        try {
            return SslContextBuilder.forServer(key, chain).protocols("TLSv1.3", "TLSv1.2").build();
        } catch (SSLException e) {
            throw FlussLiteException.invalid(
                    "Cannot serve TLS with the certificate of %s (%s).", this, e.getMessage());
        }
    }

    private static boolean arePair(PrivateKey key, PublicKey known)
            throws GeneralSecurityException {
        Signature signature =
                Signature.getInstance(
                        switch (known.getAlgorithm()) {
                            case "RSA" -> "SHA256withRSA";
                            case "EC" -> "SHA256withECDSA";
                            default -> known.getAlgorithm();
                        });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(known);
        return signature.verify(signed);
    }
}
