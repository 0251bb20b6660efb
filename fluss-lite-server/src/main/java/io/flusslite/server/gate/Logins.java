package io.flusslite.server.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.server.access.Accounts;
import io.flusslite.server.access.PasswordHash;
import io.flusslite.server.access.Principal;
import io.flusslite.server.access.Throttle;
import io.flusslite.server.metastore.Mirror;
import io.flusslite.server.rpc.SparseLog;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Tests passwords. Hashing one is slow by design, so it has a thread of its own with a short queue,
 * and a password that has passed is known again by a quick digest that never leaves the process.
 */
public final class Logins {
    /** No user can have this name. */
    public static final String NODE = "$node";

    private static final SparseLog LOG = new SparseLog(LoggerFactory.getLogger(Logins.class));
    private static final int MAX_WAITING = 64;
    private static final int MAX_WAITING_FOR_ADDRESS = 8;
    private static final int MAX_THROTTLED = 100_000;
    private static final int MAX_NAME_CHARS = 100;

    private record Origin(InetAddress address, String user) {}

    private record Passed(PasswordHash stored, String digest) {}

    private final Mirror mirror;
    private final Executor hasher;
    private final LongSupplier clockMillis;
    private final byte[] pepper = new byte[PasswordHash.SALT_BYTES];
    private final Map<String, String> builtIn;
    private final Map<String, Passed> passed = new ConcurrentHashMap<>();
    private final Cache<Origin, Throttle> throttles =
            Caffeine.newBuilder()
                    .maximumSize(MAX_THROTTLED)
                    .expireAfterWrite(Duration.ofMinutes(1))
                    .build();
    private final List<InetAddress> waiting = new ArrayList<>();

    public Logins(
            String adminPassword,
            String nodeSecret,
            Mirror mirror,
            Executor hasher,
            LongSupplier clockMillis) {
        this.mirror = mirror;
        this.hasher = hasher;
        this.clockMillis = clockMillis;
        new SecureRandom().nextBytes(pepper);
        builtIn = Map.of(Accounts.ADMIN, digest(adminPassword), NODE, digest(nodeSecret));
    }

    /** Completes with a way to ask, at any later time, who that is by then. Never blocks. */
    CompletableFuture<Supplier<Principal>> logIn(UserMessages.Login login, InetAddress from) {
        String name =
                login.user().substring(0, Math.min(login.user().length(), MAX_NAME_CHARS + 1));
        Origin origin = new Origin(from, name);
        boolean isCounted;
        synchronized (this) {
            // A node's secret cannot be guessed, and wrong ones must not lock a real node out.
            if (!name.equals(NODE) && !throttle(origin).allows(clockMillis.getAsLong())) {
                throw new FlussLiteException(
                        ErrorCode.BUSY,
                        "Too many wrong passwords for this user have come from this address.");
            }
            Optional<Supplier<Principal>> known = recognize(login);
            if (known.isPresent()) {
                return CompletableFuture.completedFuture(known.get());
            }
            // Counted now: that it is not known at once tells a guesser as much as the refusal
            // will.
            isCounted = builtIn.containsKey(name) || isCached(name);
            if (isCounted) {
                countFailure(origin);
            }
            if (builtIn.containsKey(name) && !name.equals(NODE)) {
                throw refuse(origin);
            }
            if (waiting.size() >= MAX_WAITING
                    || Collections.frequency(waiting, from) >= MAX_WAITING_FOR_ADDRESS) {
                throw new FlussLiteException(
                        ErrorCode.BUSY, "The server is checking too many passwords.");
            }
            waiting.add(from);
        }
        // Another node may have added the user a moment ago. Without ZooKeeper, what is known
        // holds.
        return mirror.catchUp()
                .handleAsync(
                        (heard, outage) -> recognize(login).orElseGet(() -> hash(login, origin)),
                        hasher)
                .whenComplete(
                        (done, e) -> {
                            if (e != null && !isCounted) {
                                countFailure(origin);
                            }
                            leaveQueue(from);
                        });
    }

    private Optional<Supplier<Principal>> recognize(UserMessages.Login login) {
        String name = login.user();
        String digest = digest(login.password());
        if (digest.equals(builtIn.get(name))) {
            Principal principal = name.equals(NODE) ? Principal.TRUSTED : Principal.ADMIN;
            return Optional.of(() -> principal);
        }
        return Optional.ofNullable(passed.get(name))
                .filter(before -> isCached(name) && before.digest().equals(digest))
                .map(before -> () -> current(name, before.stored()));
    }

    private boolean isCached(String name) {
        Passed before = passed.get(name);
        return before != null && before.stored().equals(stored(name));
    }

    private Supplier<Principal> hash(UserMessages.Login login, Origin origin) {
        PasswordHash stored = stored(login.user());
        if (!stored.matches(login.password())) {
            throw refuse(origin);
        }
        passed.keySet().retainAll(mirror.state().accounts().byName().keySet());
        passed.put(login.user(), new Passed(stored, digest(login.password())));
        return () -> current(login.user(), stored);
    }

    private PasswordHash stored(String name) {
        return mirror.state()
                .accounts()
                .find(name)
                .map(Accounts.Account::password)
                .orElse(PasswordHash.NONE);
    }

    private Principal current(String name, PasswordHash loggedInWith) {
        return mirror.state()
                .accounts()
                .find(name)
                .filter(account -> account.password().equals(loggedInWith))
                .map(account -> new Principal(Principal.Kind.USER, name, account.permissions()))
                .orElseThrow(
                        () ->
                                FlussLiteException.of(
                                        ErrorCode.UNAUTHENTICATED,
                                        "The user %s has been dropped, or has a new password. Connect again with that.",
                                        name));
    }

    private Throttle throttle(Origin origin) {
        return Objects.requireNonNullElse(throttles.getIfPresent(origin), Throttle.FRESH);
    }

    private synchronized void countFailure(Origin origin) {
        throttles.put(origin, throttle(origin).afterFailure(clockMillis.getAsLong()));
    }

    private synchronized void leaveQueue(InetAddress from) {
        waiting.remove(from);
    }

    /** A name that is no user's is not logged: it may be a password in the wrong field. */
    private FlussLiteException refuse(Origin origin) {
        boolean exists =
                builtIn.containsKey(origin.user())
                        || mirror.state().accounts().find(origin.user()).isPresent();
        LOG.warn(
                "Refused a login as {} from {}.",
                exists ? origin.user() : "an unknown user",
                origin.address().getHostAddress());
        return new FlussLiteException(
                ErrorCode.UNAUTHENTICATED,
                "The server refused the login: wrong user name or password.");
    }

    /** With the pepper, how long a comparison of two takes tells nothing about the password. */
    private String digest(String password) {
        try {
            MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
            sha256.update(pepper);
            return HexFormat.of().formatHex(sha256.digest(password.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256.", e);
        }
    }
}
