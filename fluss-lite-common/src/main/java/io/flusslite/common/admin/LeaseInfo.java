package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;
import java.util.List;
import java.util.Optional;

/**
 * A lease, for an operator. Times are the server's.
 *
 * @param pin whether it pins a savepoint, which its owner then names
 */
@PublicApi
public record LeaseInfo(
        LeaseId id,
        String owner,
        Optional<String> user,
        long createdAtMillis,
        long expiresAtMillis,
        boolean closed,
        boolean pin,
        List<HeldTable> tables) {
    /** The word for it in listings. */
    public String state() {
        if (pin) {
            return "pin";
        }
        return closed ? "stopped" : "open";
    }

    /** The sum of its tables' {@link HeldTable#exclusiveBytes}. */
    public long exclusiveBytes() {
        return tables.stream().mapToLong(HeldTable::exclusiveBytes).sum();
    }

    /** The sum of its tables' {@link HeldTable#lag}. */
    public long lag() {
        return tables.stream().mapToLong(HeldTable::lag).sum();
    }
}
