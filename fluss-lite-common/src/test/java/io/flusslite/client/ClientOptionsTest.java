package io.flusslite.client;

import static io.flusslite.common.Refusals.assertInvalid;
import static io.flusslite.common.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.flusslite.client.transport.ServerAddress;
import io.flusslite.common.error.ErrorCode;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientOptionsTest {
    @Test
    void addressesMayBeSeveralAndLackAPort() {
        assertThat(ServerAddress.parseAll("a.example:1, [::1]:2;b_c"))
                .containsExactly(
                        new ServerAddress("a.example", 1),
                        new ServerAddress("::1", 2),
                        new ServerAddress("b_c", 9123))
                .hasToString("[a.example:1, [::1]:2, b_c:9123]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ":1", "a:", "a:b", "a:0", "a:65536", "::1", "http://a:1", "a:1,"})
    void aMalformedAddressIsRefusedAtOnce(String text) {
        assertInvalid(
                () -> FlussLiteClient.connect(text), "'bootstrap.servers' cannot be", "expected");
    }

    @ParameterizedTest
    @CsvSource({
        "client.writer.acks, all",
        "client.writer.acks, -1",
        "client.security.protocol, plaintext",
        "client.writer.buffer.page-size, 128kb"
    })
    void flussSettingsThatChangeNoResultAreAccepted(String key, String value) {
        assertThatCode(() -> ClientOptions.ALL.validate(Map.of(key, value)))
                .doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({
        "client.writer.acks, 1, INVALID_ARGUMENT",
        "client.security.sasl.jaas.config, module, UNSUPPORTED",
        "client.security.sasl.mechanism, GSSAPI, INVALID_ARGUMENT",
        "bootstrap.server, a, INVALID_ARGUMENT"
    })
    void othersAreRefusedByName(String key, String value, ErrorCode code) {
        assertRefused(() -> FlussLiteClient.connect(Map.of(key, value)), code, "'" + key + "'");
    }
}
