package io.flusslite.server.http;

import static io.flusslite.common.error.ErrorCode.FORBIDDEN;
import static io.flusslite.common.error.ErrorCode.UNAUTHENTICATED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.Permission;
import io.flusslite.common.admin.User;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.node.TestNode;
import io.flusslite.server.peer.PeerApi;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every call and every HTTP route, as each kind of caller, on a whole server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AccessTest {
    /** Who is let in, and to what. The lease that a call names is the reader's. */
    private static final String RULES =
            """
            anonymous outsider reader writer owner admin | GET /health/live, GET /health/ready, GET /assets/{name}
            outsider reader writer owner admin | LIST_DATABASES, LIST_TABLES, LIST_VIEWS, LIST_LEASES, LIST_USERS
            outsider reader writer owner admin | FIND_LEADERS, CLUSTER_STATUS
            outsider reader writer owner admin | GET /, GET /api/v1/cluster, GET /api/v1/tables, GET /api/v1/leases
            reader writer owner admin | GET_TABLE, GET_TABLE_BY_ID, FIND_VIEW, LIST_PARTITIONS, LIST_OFFSETS, COUNT_ROWS
            reader writer owner admin | DESCRIBE_BUCKETS, MEASURE_TABLES, MAP_BUCKETS
            reader writer owner admin | GET /api/v1/tables/{id}, GET /api/v1/tables/{id}/buckets
            reader owner admin | FETCH, READ_SNAPSHOT, LOOKUP, PREFIX_LOOKUP, READ_ROWS, CLOSE_VIEW, FIND_COMMIT_TIMES
            reader owner admin | GET_MANIFEST, LIST_SNAPSHOTS, DESCRIBE_RETENTION, PIN, ACQUIRE_LEASE, RENEW_LEASE
            reader owner admin | RELEASE_SNAPSHOTS, CLOSE_LEASE, LET_GO_OF_LEASE, DROP_LEASE, DELETE /api/v1/leases
            writer owner admin | WRITE, STAGE, READ_STAGED, END_TRANSACTION, CREATE_PARTITION
            owner admin | CREATE_DATABASE, ALTER_DATABASE, DROP_DATABASE, CREATE_VIEW, ALTER_VIEW, RENAME_VIEW, DROP_VIEW
            owner admin | CREATE_TABLE, ALTER_OPTIONS, ALTER_SCHEMA, RENAME_TABLE, DROP_TABLE, DROP_PARTITION
            owner admin | CLEAR_ROWS, CUT_LOGS, TAKE_SNAPSHOTS, TIER_LOGS, VERIFY, CHANGE_RIGHTS
            admin | VERIFY_LEASES, SWEEP, REBALANCE, DECOMMISSION, BEGIN_BACKUP, READ_BACKUP, END_BACKUP
            admin | SET_PASSWORD, DROP_USER, GET /metrics
            nodes | peer REPLICATE, peer LOG_ENDS, peer SUMMARIZE_LOGS, peer FINISH_DROP, peer MAKE_SNAPSHOTS
            nodes | peer COMMIT_SNAPSHOT, peer COPY_LOGS, peer VERIFY_HERE, peer FIND_OWNERS
            """;

    private final AtomicInteger tables = new AtomicInteger();
    private Callers callers;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        callers = new Callers(folder);
    }

    @AfterAll
    void stop() {
        callers.close();
    }

    static Stream<Arguments> rules() {
        return RULES.lines()
                .map(line -> line.split(" \\| ", 2))
                .flatMap(
                        row ->
                                Stream.of(row[1].split(", "))
                                        .map(
                                                name ->
                                                        Arguments.of(
                                                                name, List.of(row[0].split(" ")))));
    }

    @Test
    void everyCallAndRouteHasARule() {
        Stream<String> routes =
                new Site(List.of(), true)
                        .routes().stream().map(route -> route.method() + " " + route.path());
        assertThat(Stream.concat(rules().map(rule -> rule.get()[0]), Stream.of("LOGIN")))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(calls().keySet().stream(), routes).toList());
    }

    /** The refused go first, since a call that is let in may take away what it names. */
    @ParameterizedTest(name = "{0}")
    @MethodSource("rules")
    void itLetsInThoseOfItsRuleAndNoOther(String name, List<String> allowed) {
        Requests requests = newRequests();
        for (String user :
                Callers.ALL.stream().sorted(Comparator.comparing(allowed::contains)).toList()) {
            Optional<ErrorCode> outcome =
                    name.contains("/")
                            ? overHttp(user, name, requests)
                            : call(user, calls().get(name), requests);
            if (allowed.contains(user)) {
                outcome.ifPresent(
                        code ->
                                assertThat(code)
                                        .as(user)
                                        .isNotIn(UNAUTHENTICATED, FORBIDDEN, ErrorCode.INTERNAL));
            } else {
                assertThat(outcome)
                        .as(user)
                        .contains(user.equals("anonymous") ? UNAUTHENTICATED : FORBIDDEN);
            }
        }
    }

    @Test
    void listingsAndErrorsNameOnlyWhatAUserHasARightOn() {
        Requests secret = newRequests();
        String name = secret.table.path().table();
        for (String route : List.of("tables", "leases")) {
            String request = "GET /api/v1/" + route + "?limit=1000";
            assertThat(callers.http("writer", request).body()).contains(name);
            assertThat(callers.http("outsider", request).body()).doesNotContain(name, "shop");
        }
        FlussLiteClient outsider = callers.as("outsider");
        assertThat(outsider.admin().databases()).map(Database::name).containsExactly("fluss");
        assertThat(outsider.admin().tables("shop")).isEmpty();
        assertThat(outsider.admin().views("shop")).isEmpty();
        assertThat(outsider.admin().leases()).isEmpty();
        assertThat(outsider.users().list()).map(User::name).containsExactly("outsider");
        assertThat(callers.as("owner").users().list())
                .map(User::name)
                .contains("reader")
                .doesNotContain("outsider", "admin");
        assertThat(callers.as("reader").admin().tables("shop")).contains(name);

        TablePath mistyped = new TablePath("shop", name + "x");
        assertThatThrownBy(() -> callers.admin.admin().table(mistyped))
                .hasMessageContaining("did you mean");
        assertThatThrownBy(() -> outsider.admin().table(mistyped))
                .hasMessageEndingWith("Create it.");
        assertThatThrownBy(() -> outsider.admin().table(secret.table.path()))
                .hasMessageContainingAll(
                        "user outsider", "read on table shop." + name, "user grant");
    }

    @Test
    void aRightOnOneTableReachesNoOtherAndEndsAtOnce() {
        Requests own = newRequests();
        Requests other = newRequests();
        Permission all = Permission.onTable(Permission.Right.ADMIN, own.table.path());
        callers.add("tenant", all);
        FlussLiteClient tenant = callers.as("tenant");
        List<BucketId> both =
                Stream.of(own, other).map(each -> each.table.buckets(0).get(0)).toList();

        assertThat(tenant.admin().logBounds(both.subList(0, 1))).hasSize(1);
        assertForbidden(() -> tenant.admin().logBounds(both));
        assertForbidden(() -> tenant.admin().renameTable(own.table, "taken"));
        assertForbidden(
                () ->
                        tenant.users()
                                .grant(
                                        "tenant",
                                        Permission.onDatabase(Permission.Right.READ, "shop")));
        assertForbidden(() -> tenant.users().setPassword("reader", "a password of my own"));
        var foreignRows =
                new DataMessages.Write(
                        List.of(new DataMessages.BucketBytes(both.get(0), 0)),
                        Optional.of(other.of(Api.STAGE).transaction()));
        assertThatThrownBy(() -> tenant.call(Api.WRITE, foreignRows).join())
                .hasMessageContaining("only to the table that they were staged for");

        assertThatThrownBy(
                        () ->
                                callers.admin
                                        .users()
                                        .revoke("tenant", all.with(Permission.Right.READ)))
                .hasMessageContaining("would keep read");
        callers.admin.users().revoke("tenant", all);
        assertForbidden(() -> tenant.admin().logBounds(both.subList(0, 1)));

        tenant.users().setPassword("tenant", "another password");
        assertThatThrownBy(() -> tenant.admin().databases())
                .hasMessageContaining("has a new password");
        try (FlussLiteClient anew = callers.connect("tenant", "another password")) {
            anew.admin().databases();
            callers.admin.users().drop("tenant");
            assertThatThrownBy(() -> anew.admin().databases())
                    .hasMessageContaining("has been dropped");
        }
    }

    @Test
    void aLeaseIsItsTakersWhateverTheCallClaims() {
        Requests requests = newRequests();
        callers.add("rival", Permission.onServer(Permission.Right.READ));
        for (Api<?, ?> api :
                List.of(
                        Api.ACQUIRE_LEASE,
                        Api.RENEW_LEASE,
                        Api.RELEASE_SNAPSHOTS,
                        Api.CLOSE_LEASE,
                        Api.LET_GO_OF_LEASE,
                        Api.DROP_LEASE)) {
            assertThat(call("rival", api, requests)).contains(FORBIDDEN);
        }
        callers.as("rival").call(Api.PIN, requests.of(Api.PIN).by("reader")).join();
        assertThat(call("reader", Api.PIN, requests)).contains(FORBIDDEN);
        assertThat(callers.admin.admin().leases())
                .filteredOn(lease -> lease.id().name().endsWith(requests.lease.name()))
                .map(lease -> lease.user().orElseThrow())
                .containsExactly("reader", "rival");
        assertThat(callers.http("rival", "GET /metrics").status()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"admin", "reader", "nobody", "$node"})
    void aWrongPasswordFailsWithoutARetryInTheSameWordsForAll(String user) {
        try (FlussLiteClient client = callers.connect(user, "not the password")) {
            assertThatThrownBy(() -> client.admin().databases())
                    .hasMessageEndingWith("wrong user name or password.");
        }
        Http.Response page =
                Http.call(
                        callers.node.httpAddress(),
                        "GET /",
                        Callers.basic(user, "not the password"));
        assertThat(page.status()).isEqualTo(401);
        assertThat(page.headers().get("WWW-Authenticate")).startsWith("Basic");
    }

    @Test
    void aUserWithoutRightsTakesNoLeaseAndCannotPutOffBeingDropped() {
        callers.add("idler");
        FlussLiteClient idler = callers.as("idler");
        LeaseMessages.Acquire empty =
                new LeaseMessages.Acquire(
                        new LeaseId("idle", "run"), "", OptionalLong.empty(), List.of());
        assertThatThrownBy(() -> idler.leases().acquire(empty).join())
                .hasMessageContaining("lacks the right");

        UserMessages.SetPassword same =
                new UserMessages.SetPassword("idler", Callers.password("idler"), false);
        List<CompletableFuture<?>> flood =
                IntStream.range(0, 500)
                        .<CompletableFuture<?>>mapToObj(i -> idler.call(Api.SET_PASSWORD, same))
                        .toList();
        callers.admin.users().drop("idler");

        TestNode.eventually(() -> assertThat(flood).allMatch(CompletableFuture::isDone));
        assertThat(flood)
                .filteredOn(CompletableFuture::isCompletedExceptionally)
                .hasSizeGreaterThan(250);
    }

    @Test
    void guessesAreSlowedForOneUserAndNoPasswordIsStored(@TempDir Path own) throws IOException {
        try (TestNode node = new TestNode(own.resolve("data"), Callers.settings(own))) {
            node.client().users().create("ada", Callers.password("ada"));
            TestNode.eventually(
                    () ->
                            assertThat(
                                            IntStream.range(0, 40)
                                                    .mapToObj(
                                                            guess ->
                                                                    Http.call(
                                                                                    node
                                                                                            .httpAddress(),
                                                                                    "GET /",
                                                                                    Callers.basic(
                                                                                            "admin",
                                                                                            "guess "
                                                                                                    + guess))
                                                                            .body()))
                                    .anyMatch(body -> body.contains("Too many wrong passwords")));
            assertThat(
                            Http.call(
                                            node.httpAddress(),
                                            "GET /",
                                            Callers.basic("ada", Callers.password("ada")))
                                    .status())
                    .isEqualTo(200);
            assertThat(node.files("", "").stream().map(AccessTest::text).collect(joining()))
                    .contains("PBKDF2WithHmacSHA512")
                    .doesNotContain(Callers.password("ada"), Callers.password("admin"));
        }
        assertThatThrownBy(() -> new TestNode(own.resolve("data")))
                .hasMessageContaining("have been protected by authentication");
        try (TestNode open = new TestNode(own.resolve("data"), "security.allow-anonymous=true")) {
            assertThatThrownBy(() -> open.client().users().list())
                    .hasMessageContaining("authentication is off");
        }
    }

    private Requests newRequests() {
        return new Requests(callers, "table" + (1_000 + tables.incrementAndGet()));
    }

    private <Q> Optional<ErrorCode> call(String user, Api<Q, ?> api, Requests requests) {
        return callers.as(user)
                .call(api, requests.of(api))
                .handle(
                        (response, e) ->
                                Optional.ofNullable(e)
                                        .map(failure -> FlussLiteException.from(failure).code()))
                .join();
    }

    private Optional<ErrorCode> overHttp(String user, String route, Requests requests) {
        String request =
                route.replace("{name}", "main.js")
                        .replace("{id}", Long.toString(requests.table.id()));
        int status =
                callers.http(
                                user,
                                route.startsWith("DELETE")
                                        ? request + "?run=run&name=" + requests.lease.name()
                                        : request)
                        .status();
        return status == 200
                ? Optional.empty()
                : Optional.of(
                        Map.of(401, UNAUTHENTICATED, 403, FORBIDDEN)
                                .getOrDefault(status, ErrorCode.INTERNAL));
    }

    private static void assertForbidden(Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        FlussLiteException.class, e -> assertThat(e.code()).isEqualTo(FORBIDDEN));
    }

    private static Map<String, Api<?, ?>> calls() {
        Map<String, Api<?, ?>> calls = new HashMap<>();
        for (Class<?> holder : List.of(Api.class, PeerApi.class)) {
            for (java.lang.reflect.Field field : holder.getFields()) {
                try {
                    calls.put(
                            (holder == PeerApi.class ? "peer " : "") + field.getName(),
                            (Api<?, ?>) field.get(null));
                } catch (IllegalAccessException e) {
                    throw new LinkageError(field.getName(), e);
                }
            }
        }
        return calls;
    }

    private static String text(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
