package io.flusslite.server;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** An authority of a test's own, which writes PEM files into a folder. */
public final class Certificates {
    private final Path folder;
    private final X509Bundle authority;

    public Certificates(Path folder) throws Exception {
        this.folder = Files.createDirectories(folder);
        authority =
                new CertificateBuilder()
                        .subject("CN=" + folder.getFileName())
                        .setIsCertificateAuthority(true)
                        .buildSelfSigned();
        Files.writeString(ca(), authority.getCertificatePEM());
    }

    public Path ca() {
        return folder.resolve("ca.pem");
    }

    /** A certificate for localhost and 127.0.0.1. */
    public static CertificateBuilder forLoopback() {
        return forHost("localhost").addSanIpAddress("127.0.0.1");
    }

    public static CertificateBuilder forHost(String name) {
        return new CertificateBuilder()
                .subject("CN=" + name)
                .addSanDnsName(name)
                .addExtendedKeyUsageServerAuth();
    }

    public static CertificateBuilder expired() {
        Instant now = Instant.now();
        return forLoopback()
                .notBefore(now.minus(Duration.ofDays(2)))
                .notAfter(now.minus(Duration.ofDays(1)));
    }

    /** Writes it over the last one, and returns the server's options as {@code key=value}. */
    public List<String> issue(CertificateBuilder wanted) throws Exception {
        return install(wanted.buildIssuedBy(authority));
    }

    public List<String> install(X509Bundle bundle) throws IOException {
        return List.of(
                "security.tls.certificate="
                        + Files.writeString(folder.resolve("node.pem"), bundle.getCertificatePEM()),
                "security.tls.key="
                        + Files.writeString(folder.resolve("node.key"), bundle.getPrivateKeyPEM()),
                "security.tls.ca=" + ca());
    }
}
