package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.server.Certificates;
import io.flusslite.server.node.TestNode;
import io.netty.pkitesting.CertificateBuilder;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands against one server that has TLS and authentication. */
class UserCommandTest {
    @TempDir static Path folder;
    private static TestNode node;

    private final Queue<String> typed = new ArrayDeque<>();

    @BeforeAll
    static void start() throws Exception {
        Files.writeString(folder.resolve("admin"), "admin's password\n");
        Files.writeString(folder.resolve("first"), "first password\n");
        Files.writeString(folder.resolve("rows.csv"), "id\n1\n");
        node = serve("good", Certificates.forHost("another-name").addSanIpAddress("127.0.0.1"));
        new UserCommandTest().as("admin", 0, "import shop.orders @rows.csv --create --key id");
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aUserGainsAndLosesRights() {
        assertThat(as("admin", 0, "user add ada --new-password-file @first"))
                .startsWith("Added ada.");
        assertThat(as("ada", 0, "user list")).containsPattern("ada +- +-");
        assertThat(as("ada", 1, "get shop.orders 1"))
                .isEqualTo(
                        "fluss-lite: The user ada lacks the right to read on table shop.orders. Choose another --user, or have an admin give it with `fluss-lite user grant`.");
        assertThat(as("admin", 0, "user grant ada write,READ shop.orders"))
                .isEqualTo("Granted read, write on table shop.orders to ada.");
        assertThat(as("admin", 0, "user grant ada admin `v1.lab`"))
                .contains("There is no database v1.lab yet.");
        assertThat(as("admin", 0, "user grant ada read shop.ordrs"))
                .contains("There is no table shop.ordrs yet.");
        assertThat(as("ada", 0, "get shop.orders 1")).contains("id");
        assertThat(as("ada", 0, "user list"))
                .isEqualTo(
                        """
                USER  RIGHTS       ON
                ada   read, write  table shop.orders
                ada   admin        database v1.lab
                ada   read         table shop.ordrs""");
        assertThat(as("ada", 1, "user grant ada read --server"))
                .contains("lacks the right to admin on the server");
        assertThat(as("ada", 1, "user drop nobody")).contains("lacks the right");

        assertThat(as("admin", 1, "user revoke ada read shop"))
                .contains("ada was not granted read on database shop.");
        assertThat(as("admin", 0, "user revoke ada read,admin shop.orders"))
                .isEqualTo(
                        "Revoked read on table shop.orders from ada.\nada keeps write on table shop.orders.");
        assertThat(as("ada", 1, "get shop.orders 1")).contains("lacks the right");

        changesHerOwnPasswordByTyping();
        assertThat(as("admin", 0, "user drop ada --json")).isEqualTo("{\"user\":\"ada\"}");
        assertThat(as("admin", 1, "user drop ada")).contains("There is no user ada.");
    }

    private void changesHerOwnPasswordByTyping() {
        assertThat(as("ada", 2, "user password ada")).contains("--new-password-file");
        typed.addAll(List.of("second password", "secnod password"));
        assertThat(as("ada", 1, "user password ada")).contains("differ");

        typed.addAll(
                List.of("first password", "sécond password", "sécond password", "sécond password"));
        assertThat(run(node, 0, "user password ada --user ada --ca @good/ca.pem"))
                .isEqualTo("Changed the password of ada.");
        run(node, 0, "user list --user ada --ca @good/ca.pem");
        assertThat(typed).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            --ca @good/ca.pem --user admin --password-file @first | wrong user name or password. Check --user, and --password-file
            --ca @good/ca.pem                                     | needs a user and a password. Add --user.
            --user admin --password-file @admin                | takes only TLS. Add --tls or --ca.
            --tls                                              | not trusted .* Set --ca to
            --ca @good/ca.pem --bootstrap localhost:PORT          | not for the host name 'localhost' .* Give --bootstrap a name
            """)
    void aRefusalIsOneLineThatNamesAFlag(String flags, String advice) {
        assertThat(run(node, 1, "table list " + flags))
                .containsPattern(advice)
                .doesNotContain("client.")
                .hasLineCount(1);
    }

    @Test
    void soIsAnExpiredCertificate() throws Exception {
        try (TestNode stale = serve("expired", Certificates.expired())) {
            assertThat(run(stale, 1, "table list --ca @expired/ca.pem"))
                    .containsPattern(
                            "has expired .* Renew it on the server, or correct --bootstrap.")
                    .hasLineCount(1);
        }
    }

    private String as(String user, int status, String line) {
        return run(
                node,
                status,
                "%s --ca @good/ca.pem --user %s --password-file @%s"
                        .formatted(line, user, user.equals("admin") ? user : "first"));
    }

    /** In the line, @ is the folder. */
    private String run(TestNode server, int status, String line) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Streams streams =
                new Streams(
                        InputStream.nullInputStream(),
                        output,
                        new PrintStream(output, true, UTF_8),
                        Set.of(),
                        Map.of(),
                        question -> Optional.ofNullable(typed.poll()));
        String[] words =
                Stream.of(
                                (line.contains("--bootstrap")
                                                ? line
                                                : line + " --bootstrap 127.0.0.1:PORT")
                                        .split(" ", -1))
                        .map(
                                word ->
                                        word.replace("PORT", server.address().replaceAll(".*:", ""))
                                                .replace("@", folder + "/"))
                        .toArray(String[]::new);
        assertThat(Main.run(streams, words)).as(() -> output.toString(UTF_8)).isEqualTo(status);
        return output.toString(UTF_8).strip();
    }

    private static TestNode serve(String name, CertificateBuilder certificate) throws Exception {
        List<String> options =
                new ArrayList<>(new Certificates(folder.resolve(name)).issue(certificate));
        options.add("security.admin.password-file=" + folder.resolve("admin"));
        return new TestNode(folder.resolve(name + "-data"), options.toArray(String[]::new));
    }
}
