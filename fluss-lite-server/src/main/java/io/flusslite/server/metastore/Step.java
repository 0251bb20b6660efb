package io.flusslite.server.metastore;

import java.util.Optional;

/** One part of a transaction. A znode that is made gets its missing parents in the same one. */
sealed interface Step {
    int ANY_VERSION = -1;

    String path();

    /** The znode must exist, and have this version. */
    record Check(String path, int version) implements Step {}

    /** The znode must not exist. */
    record Create(String path, Record value) implements Step {}

    /** Like {@link Create}, for a znode that ends with the session. */
    record CreateEphemeral(String path) implements Step {}

    /** The znode must have this version. */
    record Replace(String path, int version, Record value) implements Step {}

    /** Creates or replaces. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Put(String path, byte[] data) implements Step {}

    /** The znode must have this version, and no child. */
    record Delete(String path, int version) implements Step {}

    static Step put(String path, Record value) {
        return new Put(path, Znode.encode(path, value));
    }

    /** Succeeds only if the znode is still as it was found, or still absent. */
    static Step swap(String path, Optional<Znode> found, Record value) {
        return found.isPresent()
                ? new Replace(path, found.get().version(), value)
                : new Create(path, value);
    }
}
