package io.flusslite.server.gate;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Empty;
import io.flusslite.common.protocol.UserMessages;
import io.flusslite.server.access.Accounts;
import io.flusslite.server.access.PasswordHash;
import io.flusslite.server.disk.Async;
import io.flusslite.server.metastore.AccountStore;
import io.flusslite.server.metastore.Mirror;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the calls of {@link UserMessages} that change or list users. Any node can. */
public final class UserDesk {
    private static final Logger LOG = LoggerFactory.getLogger(UserDesk.class);
    private static final int MAX_WAITING = 8;

    private final Optional<AccountStore> store;
    private final Mirror mirror;
    private final Executor hasher;
    private final Executor writer;

    /** The users whose new password waits for its hash. */
    private final Set<String> hashing = new HashSet<>();

    /**
     * There is no store while authentication is off. Only passwords wait for {@code hasher}, so
     * that nobody who changes theirs can put off being dropped.
     */
    public UserDesk(Optional<AccountStore> store, Mirror mirror, Executor hasher, Executor writer) {
        this.store = store;
        this.mirror = mirror;
        this.hasher = hasher;
        this.writer = writer;
    }

    public CompletableFuture<UserMessages.UserList> list(Empty none) {
        requireStore();
        return mirror.catchUp().thenApply(heard -> mirror.state().accounts().list());
    }

    public CompletableFuture<Empty> setPassword(UserMessages.SetPassword call) {
        byte[] salt = new byte[PasswordHash.SALT_BYTES];
        new SecureRandom().nextBytes(salt);
        requireStore();
        beginHashing(call.user());
        return update(
                        accounts -> accounts.with(call, salt),
                        () -> "User %s has a new password.".formatted(call.user()),
                        hasher)
                .whenComplete((done, e) -> endHashing(call.user()));
    }

    public CompletableFuture<Empty> changeRights(UserMessages.ChangeRights call) {
        return update(
                accounts -> accounts.with(call),
                () ->
                        "User %s gains %s and loses %s."
                                .formatted(call.user(), call.grant(), call.revoke()),
                writer);
    }

    public CompletableFuture<Empty> drop(UserMessages.DropUser call) {
        return update(
                accounts -> accounts.with(call),
                () -> "User %s is dropped.".formatted(call.user()),
                writer);
    }

    private synchronized void beginHashing(String user) {
        if (hashing.size() == MAX_WAITING || !hashing.add(user)) {
            throw new FlussLiteException(
                    ErrorCode.BUSY, "Too many changes of passwords are waiting.");
        }
    }

    private synchronized void endHashing(String user) {
        hashing.remove(user);
    }

    private CompletableFuture<Empty> update(
            UnaryOperator<Accounts> change, Supplier<String> news, Executor thread) {
        AccountStore accounts = requireStore();
        return Async.done()
                .thenRunAsync(
                        () -> {
                            if (accounts.update(change)) {
                                LOG.info("{}", news.get());
                            }
                        },
                        thread)
                .thenCompose(stored -> mirror.catchUp())
                .thenApply(heard -> new Empty());
    }

    private AccountStore requireStore() {
        return store.orElseThrow(
                () ->
                        new FlussLiteException(
                                ErrorCode.UNSUPPORTED,
                                "This server has no users, since authentication is off. Set security.admin.password-file to turn it on."));
    }
}
