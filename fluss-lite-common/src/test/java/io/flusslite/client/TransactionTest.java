package io.flusslite.client;

import static io.flusslite.common.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.TransactionMessages;
import io.flusslite.common.table.TablePath;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransactionTest {
    @Test
    void aSavedOneWithAnImpossibleValueIsDamaged() {
        Transaction sound =
                new Transaction(
                        new TransactionMessages.TransactionId(1, 2, 3),
                        new TablePath("db", "t"),
                        0,
                        List.of());
        byte[] saved =
                new String(sound.toBytes(), UTF_8)
                        .replace("\"number\":3", "\"number\":0")
                        .getBytes(UTF_8);

        assertRefused(
                () -> Transaction.fromBytes(saved),
                ErrorCode.CORRUPT,
                "saved transaction is damaged",
                "no transaction 0");
    }
}
