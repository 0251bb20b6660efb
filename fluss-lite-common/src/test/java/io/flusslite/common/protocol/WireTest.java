package io.flusslite.common.protocol;

import static io.flusslite.common.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.BucketId;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WireTest {
    @Test
    void theGreetingThePrefixAndABucketNeverChange() {
        Wire wire = new Wire(7, 21, 2, 256);

        assertThat(Wire.greeting()).asHexString().isEqualTo("464C495400000001");
        assertThat(wire.prefix()).asHexString().isEqualTo("0000010E000000070000001500000002");
        assertThat(Wire.readPrefix(ByteBuffer.wrap(wire.prefix()))).isEqualTo(wire);
        assertThat(Json.write(new BucketId(1, 2, 3))).asString(UTF_8).isEqualTo("[1,2,3]");
    }

    @ParameterizedTest
    @CsvSource({
        "11, 0, CORRUPT",
        "-1, 0, CORRUPT",
        "20, 9, CORRUPT",
        "20, -1, CORRUPT",
        "-2147483648, 2147483647, CORRUPT",
        "2147483647, 0, LIMIT_EXCEEDED"
    })
    void impossibleLengthsAreRefused(int length, int messageBytes, ErrorCode code) {
        ByteBuffer prefix = ByteBuffer.allocate(16).putInt(0, length).putInt(12, messageBytes);

        assertRefused(() -> Wire.readPrefix(prefix), code, "A frame has");
    }

    @Test
    void noTwoCallsShareAnId() throws IllegalAccessException {
        List<Integer> ids = new ArrayList<>();
        for (Field field : Api.class.getFields()) {
            if (field.get(null) instanceof Api<?, ?> api) {
                ids.add(api.id());
            }
        }

        assertThat(ids).isNotEmpty().doesNotHaveDuplicates();
    }
}
