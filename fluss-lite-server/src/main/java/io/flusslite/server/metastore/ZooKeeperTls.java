package io.flusslite.server.metastore;

import io.flusslite.client.transport.ServerAddress;
import io.flusslite.client.transport.Tls;
import io.flusslite.common.config.Secrets;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.common.X509Util;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** TLS to a cluster's ZooKeeper, whose certificate must be trusted, in date, and for its host. */
final class ZooKeeperTls {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperTls.class);
    private static final Duration PROBE_PATIENCE = Duration.ofSeconds(3);

    private ZooKeeperTls() {}

    static void configure(ZKClientConfig config, Path authority) {
        config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        config.setProperty(
                ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
        try (X509Util names = new ClientX509Util()) {
            config.setProperty(names.getSslTruststoreLocationProperty(), authority.toString());
            config.setProperty(names.getSslTruststoreTypeProperty(), "PEM");
            config.setProperty(names.getSslHostnameVerificationEnabledProperty(), "true");
            config.setProperty(names.getSslAllowReverseDnsLookupProperty(), "false");
        }
    }

    /**
     * ZooKeeper's client takes a bad certificate for an outage, and tries for ever. This throws the
     * reason, unless some member's certificate is good or none answers.
     */
    static void requireSoundCertificate(String ensemble, Path authority) {
        Tls tls = Tls.trusting(Optional.of(Secrets.certificates(authority.toString())));
        Optional<FlussLiteException> refusal = Optional.empty();
        for (ServerAddress member : ServerAddress.parseAll(ensemble)) {
            try {
                tls.probeZooKeeper(member, PROBE_PATIENCE);
                return;
            } catch (FlussLiteException e) {
                refusal = Optional.of(e);
            } catch (IOException e) {
                LOG.debug("ZooKeeper at {} shook no hands.", member, e);
            }
        }
        if (refusal.isPresent()) {
            throw FlussLiteException.of(
                    refusal.get().code(), "ZooKeeper at %s", refusal.get().getMessage());
        }
    }
}
