package io.flusslite.client.transport;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** The calling side of TLS. A server's certificate must be trusted, in date, and for its host. */
public final class Tls {
    /** What to set when the other side is not trusted, and what to do when it has no TLS. */
    record Advice(String caSetting, String ifPlain) {
        static final Advice FOR_ZOOKEEPER =
                new Advice("zookeeper.tls.ca", "Name its secureClientPort in 'zookeeper.address'.");
    }

    private final SSLSocketFactory sockets;

    private Tls(SSLSocketFactory sockets) {
        this.sockets = sockets;
    }

    /** Without authorities, it trusts the JVM's. */
    public static Tls trusting(Optional<List<X509Certificate>> authorities) {
        try {
            KeyStore trusted = null;
            if (authorities.isPresent()) {
                trusted = KeyStore.getInstance("PKCS12");
                trusted.load(null, null);
                for (X509Certificate authority : authorities.get()) {
                    trusted.setCertificateEntry("authority-" + trusted.size(), authority);
                }
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(trusted);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return new Tls(context.getSocketFactory());
        } catch (GeneralSecurityException | IOException e) {
            throw FlussLiteException.of(
                    ErrorCode.UNSUPPORTED, "This JVM cannot set up TLS (%s).", e);
        }
    }

    /** Only shakes hands with a ZooKeeper server, and throws what is wrong with its certificate. */
    public void probeZooKeeper(ServerAddress address, Duration patience) throws IOException {
        int millis = Math.toIntExact(patience.toMillis());
        try (Socket plain = new Socket()) {
            plain.connect(new InetSocketAddress(address.host(), address.port()), millis);
            plain.setSoTimeout(millis);
            shakeHands(plain, address, Advice.FOR_ZOOKEEPER, "TLSv1.3", "TLSv1.2").close();
        }
    }

    /**
     * Shakes hands on a connected socket. Closing that one ends the other too, and never blocks.
     */
    Socket secure(Socket plain, ServerAddress address, Caller caller) throws IOException {
        return shakeHands(plain, address, caller.handshakeAdvice, "TLSv1.3");
    }

    private Socket shakeHands(
            Socket plain, ServerAddress address, Advice advice, String... protocols)
            throws IOException {
        SSLSocket socket =
                (SSLSocket) sockets.createSocket(plain, address.host(), address.port(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        parameters.setProtocols(protocols);
        socket.setSSLParameters(parameters);
        try {
            socket.startHandshake();
            // The JDK takes a certificate that is itself trusted whatever its dates.
            ((X509Certificate) socket.getSession().getPeerCertificates()[0]).checkValidity();
            return socket;
        } catch (SSLException | CertificateException e) {
            String reason = explain(e, address, advice).orElseThrow(() -> new IOException(e));
            throw FlussLiteException.of(ErrorCode.UNAUTHENTICATED, "%s %s", address, reason);
        }
    }

    /** Empty if the connection merely broke. */
    private static Optional<String> explain(
            Exception failure, ServerAddress address, Advice advice) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String words = String.valueOf(root.getMessage());
        if (root instanceof java.security.cert.CertificateExpiredException) {
            return Optional.of(
                    "has a certificate that has expired (%s). Renew it on the server."
                            .formatted(words));
        } else if (root instanceof java.security.cert.CertificateNotYetValidException) {
            return Optional.of(
                    "has a certificate that is not valid yet (%s). Check both machines' clocks."
                            .formatted(words));
        } else if (root instanceof CertPathBuilderException
                || root instanceof CertPathValidatorException
                || root instanceof java.security.SignatureException) {
            return Optional.of(
                    "has a certificate that is not trusted (%s). Set '%s' to the authority that signed it."
                            .formatted(words, advice.caSetting()));
        } else if (root instanceof CertificateException
                && words.matches("No (subject alternative|name matching).*")) {
            return Optional.of(
                    "has a certificate that is not for the host name '%s' (%s). Connect by a name that it has, or issue one with this name."
                            .formatted(address.host(), words));
        } else if (words.contains("unrecognized SSL message")) {
            return Optional.of("does not speak TLS. " + advice.ifPlain());
        }
        return root instanceof CertificateException
                ? Optional.of("has a certificate that is refused (%s).".formatted(words))
                : Optional.empty();
    }
}
