package io.flusslite.client;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.TransactionMessages.TransactionId;
import io.flusslite.common.table.TablePath;
import java.util.List;
import java.util.UUID;

/**
 * Rows that are staged durably, and that nobody sees until they are {@link FlussLiteClient#commit
 * committed}.
 */
@PublicApi
public record Transaction(
        @Internal TransactionId id, TablePath table, long rows, @Internal List<Part> parts) {
    @Internal public static final int VERSION = 1;

    /** One staged object, with the length and checksum of its directory. */
    public record Part(UUID name, int directoryBytes, int crc32c) {}

    /** The form to keep until the commit, such as in a checkpoint. */
    public byte[] toBytes() {
        return Json.writeVersioned(this, VERSION);
    }

    public static Transaction fromBytes(byte[] bytes) {
        String what = "A fluss-lite sink's saved transaction";
        try {
            return Json.readVersioned(bytes, Transaction.class, VERSION, what);
        } catch (FlussLiteException e) {
            throw e.asDamageTo(what);
        }
    }
}
