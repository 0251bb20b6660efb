package io.flusslite.server.node;

import io.flusslite.client.transport.Security;
import io.flusslite.client.transport.Tls;
import io.flusslite.common.config.Option;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.config.Secrets;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.common.time.Monotonic;
import io.flusslite.server.access.PasswordHash;
import io.flusslite.server.gate.Logins;
import io.flusslite.server.metastore.AccountStore;
import io.flusslite.server.metastore.Connection;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.rpc.Credential;
import io.flusslite.server.rpc.ServerTls;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@code security.*} options, and what a node makes of them. */
final class ServerSecurity {
    private static final Logger LOG = LoggerFactory.getLogger(ServerSecurity.class);

    static final Option<String> ADMIN_PASSWORD_FILE =
            Option.withoutDefault(
                    "security.admin.password-file",
                    Parsers::text,
                    "A file with the password of the user admin. Setting it turns authentication on.");
    static final Option<Boolean> ALLOW_ANONYMOUS =
            Option.of(
                    "security.allow-anonymous",
                    Parsers::bool,
                    "false",
                    "Whether to run without authentication although it listens beyond loopback, or has had users.");
    static final Option<String> CERTIFICATE =
            Option.withoutDefault(
                    "security.tls.certificate",
                    Parsers::text,
                    "A PEM file with this node's certificate, and any intermediate ones. Setting it turns TLS on, on both ports.");
    static final Option<String> KEY =
            Option.withoutDefault(
                    "security.tls.key",
                    Parsers::text,
                    "A PEM file with that certificate's private key, in PKCS #8.");
    static final Option<String> CA =
            Option.withoutDefault(
                    "security.tls.ca",
                    Parsers::text,
                    "A PEM file with the authorities of the other nodes' certificates. By default the JVM's.");
    static final Option<Duration> RELOAD_INTERVAL =
            Option.of(
                    "security.tls.reload-interval",
                    Parsers.durationOfAtLeast(Duration.ofMillis(10)),
                    "1min",
                    "How often the certificate and its key are read again.");

    static final List<Option<?>> OPTIONS =
            List.of(ADMIN_PASSWORD_FILE, ALLOW_ANONYMOUS, CERTIFICATE, KEY, CA, RELOAD_INTERVAL);

    private final Map<String, String> options;
    private final Optional<String> adminPassword;
    private final Optional<ServerTls> tls;
    private final Optional<Tls> tlsToNodes;

    /** Reads the files, and throws if the options are unsafe or do not go together. */
    ServerSecurity(Map<String, String> options, Threads threads) {
        this.options = options;
        adminPassword =
                ADMIN_PASSWORD_FILE
                        .readBy(Secrets::readFile)
                        .find(options)
                        .map(PasswordHash::requireAcceptable);
        boolean hasTls =
                Stream.of(CERTIFICATE, KEY, CA)
                        .anyMatch(option -> option.find(options).isPresent());
        tls =
                hasTls
                        ? Optional.of(new ServerTls(this::credential, threads.handshakes))
                        : Optional.empty();
        tlsToNodes =
                hasTls
                        ? Optional.of(Tls.trusting(CA.readBy(Secrets::certificates).find(options)))
                        : Optional.empty();
        if (adminPassword.isPresent() && ALLOW_ANONYMOUS.get(options)) {
            throw FlussLiteException.invalid(
                    "Set only one of %s and %s.", ADMIN_PASSWORD_FILE.key(), ALLOW_ANONYMOUS.key());
        }
        Stream.of(ServerOptions.BIND_LISTENERS, ServerOptions.HTTP_LISTENER)
                .filter(listener -> !listener.get(options).getAddress().isLoopbackAddress())
                .forEach(this::requireSafeBeyondLoopback);
        tls.ifPresent(
                served -> {
                    if (served.expiry().isBefore(Instant.now())) {
                        LOG.warn(
                                "The certificate expired at {}, so clients will refuse it. Renew {}.",
                                served.expiry(),
                                CERTIFICATE.get(options));
                    }
                    threads.every(
                            RELOAD_INTERVAL.get(options),
                            "read the certificate again",
                            () -> CompletableFuture.runAsync(served::reload, threads.handshakes));
                });
    }

    boolean authenticates() {
        return adminPassword.isPresent();
    }

    Optional<ServerTls> tls() {
        return tls;
    }

    /** How this node calls the others. Blocks on ZooKeeper. */
    Security towardsNodes(Connection zooKeeper) {
        AccountStore store = new AccountStore(zooKeeper);
        if (adminPassword.isEmpty() && !ALLOW_ANONYMOUS.get(options) && store.wasUsed()) {
            throw FlussLiteException.invalid(
                    "These tables have been protected by authentication, which this node would leave out. Set %s; or, to let anyone in, %s=true.",
                    ADMIN_PASSWORD_FILE.key(), ALLOW_ANONYMOUS.key());
        }
        return new Security(
                tlsToNodes,
                adminPassword.map(on -> new UserMessages.Login(Logins.NODE, store.nodeSecret())));
    }

    Optional<Logins> logins(Security towardsNodes, Mirror mirror, Threads threads) {
        return adminPassword.map(
                password ->
                        new Logins(
                                password,
                                towardsNodes.login().orElseThrow().password(),
                                mirror,
                                threads.hasher,
                                Monotonic::nowMillis));
    }

    private Credential credential() {
        List<X509Certificate> chain = CERTIFICATE.readBy(Secrets::certificates).get(options);
        return KEY.readBy(path -> Credential.of(chain, Secrets.readFile(path))).get(options);
    }

    private void requireSafeBeyondLoopback(Option<InetSocketAddress> listener) {
        if (adminPassword.isEmpty() && !ALLOW_ANONYMOUS.get(options)) {
            throw FlussLiteException.invalid(
                    "%s is %s, where other machines could read and drop every table. Set %s to turn authentication on (see docs/security.md); or, on a network that you trust, %s=true.",
                    listener.key(),
                    ServerOptions.format(listener.get(options)),
                    ADMIN_PASSWORD_FILE.key(),
                    ALLOW_ANONYMOUS.key());
        }
        if (adminPassword.isEmpty()) {
            LOG.warn(
                    "Anyone who can reach {} is let in: there is no authentication.",
                    ServerOptions.format(listener.get(options)));
        }
        if (tls.isEmpty()) {
            LOG.warn(
                    "{} is beyond loopback and has no TLS, so passwords and rows cross the network as they are. Set {}.",
                    listener.key(),
                    CERTIFICATE.key());
        }
    }
}
