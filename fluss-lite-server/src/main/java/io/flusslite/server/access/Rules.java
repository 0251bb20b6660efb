package io.flusslite.server.access;

import static io.flusslite.common.admin.Permission.Right.ADMIN;
import static io.flusslite.common.admin.Permission.Right.READ;
import static io.flusslite.common.admin.Permission.Right.WRITE;

import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.SavepointMessages;
import io.flusslite.common.protocol.ViewMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.control.Catalog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The rule for every call that a user may make. A call without one is for nodes alone. */
public final class Rules {
    private static final Map<Api<?, ?>, Rule<?, ?>> RULES = new HashMap<>();

    static {
        databasesAndViews();
        tables();
        rows();
        leases();
        operations();
        users();
    }

    private Rules() {}

    @SuppressWarnings("unchecked") // Each was put under a call of its own types.
    public static <Q, R> Rule<Q, R> of(Api<Q, R> api) {
        return (Rule<Q, R>) RULES.getOrDefault(api, Rule.of((check, call) -> check.node()));
    }

    private static void databasesAndViews() {
        add(Api.CREATE_DATABASE, (check, call) -> check.database(call.database().name()));
        add(Api.ALTER_DATABASE, (check, call) -> check.database(call.name()));
        add(Api.DROP_DATABASE, (check, call) -> check.database(call.name()));
        filter(Api.LIST_DATABASES, Visible::databases);
        add(Api.CREATE_VIEW, (check, call) -> check.name(call.path()));
        filter(Api.FIND_VIEW, Visible::view);
        filter(Api.LIST_VIEWS, Visible::names);
        onView(Api.ALTER_VIEW, ViewMessages.Alter::viewId, (check, call) -> check.view());
        onView(Api.DROP_VIEW, ViewMessages.Drop::viewId, (check, call) -> check.view());
        onView(
                Api.RENAME_VIEW,
                ViewMessages.Rename::viewId,
                (check, call) -> rename(check, check.view(), call.name()));
    }

    private static void tables() {
        filter(Api.LIST_TABLES, Visible::names);
        // Flink looks for tables that it does not need, so only one that exists is refused.
        filter(Api.GET_TABLE, Visible::table);
        add(Api.GET_TABLE_BY_ID, (check, call) -> check.see(call.tableId()));
        add(Api.CREATE_TABLE, (check, call) -> check.name(call.path()));
        add(Api.ALTER_OPTIONS, (check, call) -> check.table(ADMIN, call.tableId()));
        add(Api.ALTER_SCHEMA, (check, call) -> check.table(ADMIN, call.tableId()));
        add(
                Api.RENAME_TABLE,
                (check, call) -> rename(check, check.table(ADMIN, call.tableId()), call.name()));
        add(Api.DROP_TABLE, (check, call) -> check.table(ADMIN, call.tableId()));
        add(Api.LIST_PARTITIONS, (check, call) -> check.see(call.tableId()));
        add(Api.CREATE_PARTITION, (check, call) -> check.table(WRITE, call.tableId()));
        add(Api.DROP_PARTITION, (check, call) -> check.table(ADMIN, call.tableId()));
        add(Api.CLEAR_ROWS, (check, call) -> check.table(ADMIN, call.bucket().tableId()));
        add(Api.CUT_LOGS, (check, call) -> check.buckets(ADMIN, buckets(call.starts())));
    }

    private static void rows() {
        add(
                Api.WRITE,
                (check, call) ->
                        check.buckets(
                                WRITE,
                                call.buckets().stream().map(DataMessages.BucketBytes::bucket)));
        add(Api.STAGE, (check, call) -> stage(check, call.transaction().tableId()));
        add(Api.READ_STAGED, (check, call) -> check.table(WRITE, call.transaction().tableId()));
        add(Api.END_TRANSACTION, (check, call) -> stage(check, call.transaction().tableId()));
        add(Api.FETCH, (check, call) -> check.buckets(READ, buckets(call.buckets())));
        add(Api.LIST_OFFSETS, (check, call) -> check.see(call.buckets().stream()));
        add(Api.COUNT_ROWS, (check, call) -> check.see(call.buckets().stream()));
        add(Api.READ_SNAPSHOT, (check, call) -> check.table(READ, call.bucket().tableId()));
        add(Api.LOOKUP, (check, call) -> check.table(READ, call.bucket().tableId()));
        add(Api.PREFIX_LOOKUP, (check, call) -> check.table(READ, call.bucket().tableId()));
        add(Api.READ_ROWS, (check, call) -> check.table(READ, call.bucket().tableId()));
        add(Api.CLOSE_VIEW, (check, call) -> check.table(READ, call.bucket().tableId()));
        add(Api.FIND_COMMIT_TIMES, (check, call) -> check.buckets(READ, buckets(call.buckets())));
        add(Api.GET_MANIFEST, (check, bucket) -> check.table(READ, bucket.tableId()));
    }

    private static void leases() {
        RULES.put(
                Api.ACQUIRE_LEASE,
                Rule.<LeaseMessages.Acquire, LeaseMessages.Grants>of(
                                (check, call) -> {
                                    check.buckets(
                                            READ,
                                            call.wants().stream().map(LeaseMessages.Want::bucket));
                                    check.somewhere(READ);
                                    check.leases();
                                })
                        .asking(call -> about(call.lease()))
                        .signing(LeaseMessages.Acquire::by));
        RULES.put(
                Api.PIN,
                Rule.<SavepointMessages.Pin, SavepointMessages.Pinned>of(
                                (check, call) -> {
                                    call.runs()
                                            .forEach(
                                                    run ->
                                                            read(
                                                                    check,
                                                                    run.needs(),
                                                                    run.newPartitions()));
                                    check.somewhere(READ);
                                    check.leases();
                                })
                        .asking(
                                call ->
                                        about(
                                                new LeaseMessages.Drop(
                                                        call.name(), Optional.empty())))
                        .signing(SavepointMessages.Pin::by));
        onLeases(Api.RENEW_LEASE, call -> about(call.lease()));
        onLeases(Api.RELEASE_SNAPSHOTS, call -> about(call.lease()));
        onLeases(Api.CLOSE_LEASE, call -> about(call.lease()));
        onLeases(Api.LET_GO_OF_LEASE, call -> about(call.lease()));
        onLeases(Api.DROP_LEASE, Rules::about);
        filter(Api.LIST_LEASES, Visible::leases);
        add(Api.LIST_SNAPSHOTS, (check, call) -> check.table(READ, call.bucket().tableId()));
        add(
                Api.DESCRIBE_RETENTION,
                (check, call) -> read(check, call.needs(), call.newPartitions()));
    }

    private static void operations() {
        // It tells where buckets are, and only to one who has their table's random id.
        add(Api.FIND_LEADERS, (check, call) -> {});
        filter(Api.CLUSTER_STATUS, Visible::status);
        add(Api.DESCRIBE_BUCKETS, (check, call) -> check.see(call.tableId()));
        add(Api.MEASURE_TABLES, (check, call) -> call.tableIds().forEach(check::see));
        add(Api.MAP_BUCKETS, (check, call) -> check.see(call.buckets().stream()));
        add(Api.TAKE_SNAPSHOTS, (check, call) -> check.buckets(ADMIN, buckets(call.buckets())));
        add(Api.TIER_LOGS, (check, call) -> check.buckets(ADMIN, buckets(call.buckets())));
        add(Api.VERIFY, (check, call) -> check.table(ADMIN, call.bucket().tableId()));
        Stream.of(
                        Api.VERIFY_LEASES,
                        Api.SWEEP,
                        Api.REBALANCE,
                        Api.DECOMMISSION,
                        Api.BEGIN_BACKUP,
                        Api.READ_BACKUP,
                        Api.END_BACKUP,
                        Api.DROP_USER)
                .forEach(api -> RULES.put(api, Rule.of((check, call) -> check.server(ADMIN))));
    }

    private static void users() {
        filter(Api.LIST_USERS, Visible::users);
        add(
                Api.SET_PASSWORD,
                (check, call) -> {
                    if (call.create() || !call.user().equals(check.caller().name())) {
                        check.server(ADMIN);
                    }
                });
        add(
                Api.CHANGE_RIGHTS,
                (check, call) -> {
                    check.somewhere(ADMIN);
                    Stream.concat(call.grant().stream(), call.revoke().stream())
                            .forEach(changed -> check.caller().require(changed.with(ADMIN)));
                });
    }

    private static <Q, R> void add(Api<Q, R> api, BiConsumer<Check, Q> check) {
        RULES.put(api, Rule.of(check));
    }

    /** Any user may call, and is shown a part. */
    private static <Q, R> void filter(Api<Q, R> api, BiFunction<R, Principal, R> shown) {
        filter(api, (call, response, user) -> shown.apply(response, user));
    }

    private static <Q, R> void filter(Api<Q, R> api, Rule.Filter<Q, R> shown) {
        RULES.put(api, Rule.<Q, R>of((check, call) -> {}).showing(shown));
    }

    private static <Q, R> void onView(
            Api<Q, R> api, ToLongFunction<Q> id, BiConsumer<Check, Q> check) {
        RULES.put(
                api,
                Rule.of(check)
                        .asking(
                                call ->
                                        new Facts.Question(
                                                OptionalLong.of(id.applyAsLong(call)),
                                                Optional.empty())));
    }

    private static <Q, R> void onLeases(Api<Q, R> api, Function<Q, Facts.Question> which) {
        RULES.put(api, Rule.<Q, R>of((check, call) -> check.leases()).asking(which));
    }

    private static Facts.Question about(LeaseId lease) {
        return about(new LeaseMessages.Drop(lease.name(), Optional.of(lease.run())));
    }

    private static Facts.Question about(LeaseMessages.Drop leases) {
        return new Facts.Question(OptionalLong.empty(), Optional.of(leases));
    }

    /** Rights go by name, so a new name must be the caller's to take. */
    private static void rename(Check check, Optional<TablePath> old, String name) {
        old.ifPresent(path -> check.name(new TablePath(path.database(), name)));
    }

    private static void read(
            Check check,
            List<SavepointMessages.Need> needs,
            Optional<SavepointMessages.NewPartitions> later) {
        check.buckets(READ, needs.stream().map(SavepointMessages.Need::bucket));
        later.ifPresent(partitions -> check.table(READ, partitions.tableId()));
    }

    private static Stream<BucketId> buckets(List<BucketOffset> positions) {
        return positions.stream().map(BucketOffset::bucket);
    }

    /** The handler does not look whether the table exists, and would store the bytes. */
    private static void stage(Check check, long tableId) {
        if (check.table(WRITE, tableId).isEmpty()) {
            throw Catalog.tableDropped(tableId);
        }
    }
}
