package io.flusslite.server.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.config.Secrets;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.Certificates;
import io.flusslite.server.WordTable;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One server, whose certificate each test replaces on disk. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TlsTest {
    private Path folder;
    private Certificates certificates;
    private TestNode node;

    @BeforeAll
    void start(@TempDir Path temporary) throws Exception {
        folder = temporary;
        certificates = new Certificates(folder.resolve("ours"));
        List<String> settings = new ArrayList<>(certificates.issue(Certificates.forLoopback()));
        settings.addAll(
                List.of(
                        "security.tls.reload-interval=20ms",
                        "client.security.protocol=SSL",
                        "client.security.tls.ca=" + certificates.ca()));
        node = new TestNode(folder.resolve("data"), settings.toArray(String[]::new));
        node.create(WordTable.PLAIN);
    }

    @AfterAll
    void stop() {
        node.close();
    }

    @BeforeEach
    void renew() throws Exception {
        certificates.issue(Certificates.forLoopback());
        TestNode.eventually(
                () ->
                        assertThatCode(() -> call(certificates.ca().toString()))
                                .doesNotThrowAnyException());
    }

    @Test
    void rowsAndHttpGoThrough() throws Exception {
        node.write(0, 200_000, "oak");
        assertThat(node.scan(199_999, "id")).containsExactly("+I[199999]");
        call(Files.readString(certificates.ca()));

        URI metrics =
                URI.create("https://" + ServerOptions.format(node.httpAddress()) + "/metrics");
        assertThat(
                        https().send(
                                        HttpRequest.newBuilder(metrics).build(),
                                        HttpResponse.BodyHandlers.ofString())
                                .body())
                .contains("flusslite_certificate_expiry_timestamp_seconds ");
    }

    Stream<Arguments> badCertificates() {
        Instant tomorrow = Instant.now().plus(Duration.ofDays(1));
        return Stream.of(
                Arguments.of(Certificates.expired(), "has expired"),
                Arguments.of(
                        Certificates.forLoopback()
                                .notAfter(tomorrow.plusSeconds(60))
                                .notBefore(tomorrow),
                        "is not valid yet"),
                Arguments.of(
                        Certificates.forHost("other.example"),
                        "is not for the host name '127.0.0.1'"),
                Arguments.of(
                        new CertificateBuilder()
                                .subject("CN=a client")
                                .addSanIpAddress("127.0.0.1")
                                .addExtendedKeyUsageClientAuth(),
                        "is refused"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("badCertificates")
    void aBadCertificateFailsWithoutARetryAndSaysWhy(CertificateBuilder bad, String why)
            throws Exception {
        certificates.issue(bad);
        TestNode.eventually(
                () ->
                        assertRefused(
                                () -> call(certificates.ca().toString()),
                                "certificate that " + why));
        assertThat(node.client().admin().databases())
                .as("on a connection from before")
                .isNotEmpty();
    }

    @Test
    void aCertificateThatIsItsOwnAuthorityExpiresToo() throws Exception {
        X509Bundle own = Certificates.expired().setIsCertificateAuthority(true).buildSelfSigned();
        certificates.install(own);
        TestNode.eventually(
                () -> assertRefused(() -> call(own.getCertificatePEM()), "has expired"));
    }

    @Test
    void anotherAuthorityIsNotTrusted() throws Exception {
        String other = new Certificates(folder.resolve("theirs")).ca().toString();
        assertRefused(() -> call(other), "is not trusted", "client.security.tls.ca");
        assertRefused(() -> call(node.address(), "client.security.protocol=SSL"), "is not trusted");
    }

    @Test
    void eitherSideSaysSoIfOnlyOneHasTls() throws IOException {
        assertRefused(
                () -> call(node.address(), "client.security.protocol=PLAINTEXT"), "takes only TLS");
        try (Socket http =
                new Socket(node.httpAddress().getAddress(), node.httpAddress().getPort())) {
            http.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(http.getInputStream().readAllBytes(), UTF_8))
                    .contains("400", "Use https");
        }
        try (TestNode plain = new TestNode(folder.resolve("plain"))) {
            assertRefused(
                    () -> call(plain.address(), "client.security.protocol=SSL"),
                    "does not speak TLS");
        }
    }

    @Test
    void aServerDoesNotStartOnFilesThatItCannotUse() throws Exception {
        Certificates other = new Certificates(folder.resolve("mixed"));
        String certificate = other.issue(Certificates.forLoopback()).get(0);
        Path foreignKey = folder.resolve("ours/node.key");
        Path oldForm =
                Files.writeString(
                        folder.resolve("rsa.key"), "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n");

        assertNoStart("Set option 'security.tls.key'", certificate);
        assertNoStart(
                "the key of another certificate", certificate, "security.tls.key=" + foreignKey);
        assertNoStart("openssl pkcs8", certificate, "security.tls.key=" + oldForm);
        assertNoStart(
                "there is no such file", certificate, "security.tls.key=" + folder.resolve("none"));
        assertNoStart("expected PEM", "security.tls.certificate=" + foreignKey);
    }

    /** The refusal comes before anything is bound. */
    @ParameterizedTest
    @ValueSource(strings = {"bind.listeners", "http.listener"})
    void beyondLoopbackAServerNeedsAuthenticationOrTheWord(String listener) {
        assertNoStart("security.allow-anonymous=true", listener + "=0.0.0.0:0");
    }

    private void assertNoStart(String why, String... settings) {
        Path data = folder.resolve("never");
        assertThatThrownBy(() -> new TestNode(data, settings)).hasMessageContaining(why);
        assertThat(data).doesNotExist();
    }

    private static void assertRefused(Runnable call, String... words) {
        assertThatThrownBy(call::run)
                .hasMessageContainingAll(words)
                .hasMessageNotContaining("Tried for")
                .isInstanceOfSatisfying(
                        FlussLiteException.class,
                        e -> assertThat(e.code()).isEqualTo(ErrorCode.UNAUTHENTICATED));
    }

    private void call(String ca) {
        call(node.address(), "client.security.protocol=SSL", "client.security.tls.ca=" + ca);
    }

    private static void call(String address, String first, String... more) {
        Map<String, String> options = new HashMap<>(TestNode.parse(more));
        options.putAll(
                TestNode.parse(
                        first, "bootstrap.servers=" + address, "client.connect-timeout=60s"));
        try (FlussLiteClient client = FlussLiteClient.connect(options)) {
            client.admin().databases();
        }
    }

    private HttpClient https() throws Exception {
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        trusted.setCertificateEntry(
                "ca", Secrets.certificates(certificates.ca().toString()).get(0));
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return HttpClient.newBuilder().sslContext(context).build();
    }
}
