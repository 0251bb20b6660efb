package io.flusslite.server.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerOptionsTest {

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    kv.snapshot.intervall      | 1s          | Did you mean 'kv.snapshot.interval'?
                    kv.snapshot.interval       | soon        | such as 500ms
                    kv.snapshot.num-retained   | 0           | from 1 to 100
                    bind.listeners             | 9123        | expected one host:port
                    security.protocol.map      | A:SASL      | not supported by this version
                    default.replication.factor | 3           | zookeeper.address
                    zookeeper.address          | zk:2181     | remote.data.dir
                    zookeeper.address          | zk:2181/a   | zookeeper.path.root
                    zookeeper.path.root        | fluss       | such as /fluss-lite
                    advertised.listeners       | node:0      | from 1 to 65535
                    http.allowed-hosts         | *           | no scheme, port or wildcard
                    """)
    void aMistakeIsNamed(String key, String value, String advice) {
        assertThatThrownBy(() -> ServerOptions.validate(Map.of(key, value)))
                .hasMessageContainingAll(key, advice);
    }

    @Test
    void aRootThatCouldMakeATransactionTooLargeIsRefused() {
        assertThatThrownBy(
                        () ->
                                ServerOptions.validate(
                                        Map.of("zookeeper.path.root", "/" + "a".repeat(200))))
                .hasMessageContaining("at most 200");
    }

    @Test
    void aListenerMayBeWrittenAsForApacheFluss() {
        assertThat(
                        ServerOptions.BIND_LISTENERS.get(
                                Map.of("bind.listeners", "FLUSS://127.0.0.1:9000")))
                .isEqualTo(new InetSocketAddress("127.0.0.1", 9000));
    }
}
