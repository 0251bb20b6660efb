package io.flusslite.server.access;

import io.flusslite.common.admin.Permission;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import java.util.Optional;
import java.util.stream.Stream;

/** One call's caller, held against what the call names. Each method throws unless it is allowed. */
public final class Check {
    private final Principal caller;
    private final Facts facts;
    private boolean metUnknownTable;

    Check(Principal caller, Facts facts) {
        this.caller = caller;
        this.facts = facts;
    }

    Principal caller() {
        return caller;
    }

    /** Then the call is let through, to fail as for any dropped table, once that is certain. */
    public boolean metUnknownTable() {
        return metUnknownTable;
    }

    void node() {
        throw Principal.nodesOnly();
    }

    void server(Permission.Right right) {
        caller.require(Permission.onServer(right));
    }

    /** For a call that costs something even if it names no table. */
    void somewhere(Permission.Right right) {
        if (caller.permissions().stream().noneMatch(held -> held.implies(held.with(right)))) {
            server(right);
        }
    }

    void database(String name) {
        caller.require(Permission.onDatabase(Permission.Right.ADMIN, name));
    }

    /** For a name that the call is to take. */
    void name(TablePath path) {
        caller.require(Permission.onTable(Permission.Right.ADMIN, path));
    }

    Optional<TablePath> table(Permission.Right right, long id) {
        Optional<TablePath> path = path(id);
        path.ifPresent(found -> caller.require(Permission.onTable(right, found)));
        return path;
    }

    void buckets(Permission.Right right, Stream<BucketId> buckets) {
        buckets.mapToLong(BucketId::tableId).distinct().forEach(id -> table(right, id));
    }

    void see(long tableId) {
        path(tableId).ifPresent(caller::requireSight);
    }

    void see(Stream<BucketId> buckets) {
        buckets.mapToLong(BucketId::tableId).distinct().forEach(this::see);
    }

    /** The view that the rule has asked about. */
    Optional<TablePath> view() {
        facts.view().ifPresent(this::name);
        return facts.view();
    }

    /**
     * The leases that the rule has asked about: each is the caller's own, or only on tables that
     * they administer.
     */
    void leases() {
        for (Facts.Holder lease : facts.leases()) {
            boolean administers =
                    lease.tables().isEmpty()
                            ? caller.has(Permission.onServer(Permission.Right.ADMIN))
                            : lease.tables().stream()
                                    .allMatch(
                                            table ->
                                                    caller.has(
                                                            Permission.onTable(
                                                                    Permission.Right.ADMIN,
                                                                    table)));
            if (!administers && !lease.user().orElse(caller.name()).equals(caller.name())) {
                throw FlussLiteException.of(
                        ErrorCode.FORBIDDEN,
                        "The lease %s is another user's. Only that user, or an admin of its tables, may change it.",
                        lease.lease());
            }
            lease.tables()
                    .forEach(
                            table ->
                                    caller.require(
                                            Permission.onTable(Permission.Right.READ, table)));
        }
    }

    private Optional<TablePath> path(long tableId) {
        Optional<TablePath> path = facts.tables().apply(tableId);
        metUnknownTable |= path.isEmpty();
        return path;
    }
}
