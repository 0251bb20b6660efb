package io.flusslite.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.Wire;
import io.flusslite.fuzz.Samples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each message, as a released version wrote it, is still read and still written. */
class WireContractTest {
    private static final Recorded RELEASED = Recorded.named("messages.txt");
    private static final ObjectMapper TREES = new ObjectMapper();

    /** By a name such as {@code 004-request}. */
    private static final Map<String, Class<?>> TYPES = new TreeMap<>();

    @BeforeAll
    static void readTheCode() throws IOException {
        TYPES.put("failure", Failure.class);
        for (Api<?, ?> call : Calls.all()) {
            TYPES.put("%03d-request".formatted(call.id()), call.request());
            TYPES.put("%03d-response".formatted(call.id()), call.response());
        }
        RELEASED.addIfUpdating(samples());
    }

    static List<String> released() throws IOException {
        return RELEASED.lines();
    }

    @ParameterizedTest
    @MethodSource("released")
    void aReleasedMessageLosesNothing(String line) throws IOException {
        String[] nameAndJson = line.split(" ", 2);
        assertThat(TYPES).containsKey(nameAndJson[0]);

        Object message = Json.read(nameAndJson[1].getBytes(UTF_8), TYPES.get(nameAndJson[0]), line);

        assertContains(TREES.readTree(Json.write(message)), TREES.readTree(nameAndJson[1]), line);
    }

    @Test
    void everyMessageIsRecorded() throws IOException {
        assertThat(released())
                .as("To record them, run: %s", Recorded.HOW_TO_UPDATE)
                .containsAll(samples());
    }

    @Test
    void aConnectionBeginsAndAFrameIsLaidOutAsReleased() {
        HexFormat hex = HexFormat.of();
        Wire frame = new Wire(7, 4, 2, 256);
        String prefix = "0000010e" + "00000007" + "00000004" + "00000002";

        assertThat(Wire.readGreeting(ByteBuffer.wrap(hex.parseHex("464c495400000001"))))
                .hasValue(1);
        assertThat(hex.formatHex(frame.prefix())).isEqualTo(prefix);
        assertThat(Wire.readPrefix(ByteBuffer.wrap(hex.parseHex(prefix)))).isEqualTo(frame);
    }

    private static List<String> samples() {
        return TYPES.entrySet().stream()
                .map(
                        type ->
                                type.getKey()
                                        + " "
                                        + new String(
                                                Json.write(Samples.of(type.getValue())), UTF_8))
                .toList();
    }

    /** An object may have gained fields, at any depth. */
    private static void assertContains(JsonNode now, JsonNode released, String where) {
        if (released.isObject()) {
            released.properties()
                    .forEach(
                            field ->
                                    assertContains(
                                            now.path(field.getKey()),
                                            field.getValue(),
                                            where + " ." + field.getKey()));
        } else if (released.isArray()) {
            assertThat(now.size()).as(where).isEqualTo(released.size());
            for (int i = 0; i < released.size(); i++) {
                assertContains(now.path(i), released.get(i), where);
            }
        } else {
            assertThat(now.toString()).as(where).isEqualTo(released.toString());
        }
    }
}
