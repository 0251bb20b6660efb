package io.flusslite.server.access;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.TablePath;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongFunction;

/** What a rule may need to know beyond the request. */
public record Facts(
        LongFunction<Optional<TablePath>> tables, Optional<TablePath> view, List<Holder> leases) {
    /** What the coordinator is asked before a call about a view or about leases. */
    public record Question(OptionalLong viewId, Optional<LeaseMessages.Drop> leases) {}

    /** The answer to a {@link Question}. It leaves out what does not exist. */
    public record Answer(Optional<TablePath> view, List<Holder> leases) {
        public static final Answer NOTHING = new Answer(Optional.empty(), List.of());
    }

    /** Whose a lease is. It has no user if it was taken while authentication was off. */
    public record Holder(LeaseId lease, Optional<String> user, List<TablePath> tables) {}
}
