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
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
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
    private final Semaphore waiting = new Semaphore(MAX_WAITING);

    /** There is no store while authentication is off. */
    public UserDesk(Optional<AccountStore> store, Mirror mirror, Executor hasher) {
        this.store = store;
        this.mirror = mirror;
        this.hasher = hasher;
    }

    public CompletableFuture<UserMessages.UserList> list(Empty none) {
        requireStore();
        return mirror.catchUp().thenApply(heard -> mirror.state().accounts().list());
    }

    public CompletableFuture<Empty> setPassword(UserMessages.SetPassword call) {
        byte[] salt = new byte[PasswordHash.SALT_BYTES];
        new SecureRandom().nextBytes(salt);
        return update(
                accounts -> accounts.with(call, salt),
                () -> "User %s has a new password.".formatted(call.user()));
    }

    public CompletableFuture<Empty> changeRights(UserMessages.ChangeRights call) {
        return update(
                accounts -> accounts.with(call),
                () ->
                        "User %s gains %s and loses %s."
                                .formatted(call.user(), call.grant(), call.revoke()));
    }

    public CompletableFuture<Empty> drop(UserMessages.DropUser call) {
        return update(
                accounts -> accounts.with(call),
                () -> "User %s is dropped.".formatted(call.user()));
    }

    private CompletableFuture<Empty> update(UnaryOperator<Accounts> change, Supplier<String> news) {
        AccountStore accounts = requireStore();
        if (!waiting.tryAcquire()) {
            throw new FlussLiteException(ErrorCode.BUSY, "Too many changes of users are waiting.");
        }
        return Async.done()
                .thenRunAsync(
                        () -> {
                            accounts.update(change);
                            LOG.info("{}", news.get());
                        },
                        hasher)
                .whenComplete((stored, e) -> waiting.release())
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
