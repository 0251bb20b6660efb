package io.flusslite.server.gate;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.protocol.UserMessages;
import io.flusslite.server.access.Accounts;
import io.flusslite.server.access.PasswordHash;
import io.flusslite.server.metastore.AccountStore;
import io.flusslite.server.metastore.Connection;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import io.flusslite.server.metastore.Installation;
import io.flusslite.server.metastore.Mirror;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The clock is the test's, since on a slow machine a hash takes as long as a guess costs. */
class LoginsTest {
    private static final int BURST = 20;
    private static final Accounts.Account QUICK_TO_HASH =
            new Accounts.Account(
                    new PasswordHash(PasswordHash.NONE.algorithm(), 1, "AAAA", "AAAA"), List.of());

    private final AtomicLong nowMillis = new AtomicLong();

    @ParameterizedTest
    @ValueSource(strings = {"newcomer", "no-such-user"})
    void guessesAreSlowedBeforeAUsersFirstLogin(String user, @TempDir Path folder)
            throws IOException {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        try (EmbeddedZooKeeper zooKeeper = EmbeddedZooKeeper.start(folder);
                Connection connection = zooKeeper.connect();
                Mirror mirror =
                        new Mirror(connection, Installation.findOrCreate(connection), thread)) {
            new AccountStore(connection)
                    .update(none -> new Accounts(new TreeMap<>(Map.of("newcomer", QUICK_TO_HASH))));
            Logins logins = new Logins("the admin's", "the nodes'", mirror, thread, nowMillis::get);

            for (int guess = 0; guess < BURST; guess++) {
                assertGuessMeets(logins, user, "wrong user name or password");
            }
            assertGuessMeets(logins, user, "Too many wrong passwords");
            nowMillis.addAndGet(1_000);
            assertGuessMeets(logins, user, "wrong user name or password");
            assertGuessMeets(logins, user, "Too many wrong passwords");
        } finally {
            thread.shutdownNow();
        }
    }

    private static void assertGuessMeets(Logins logins, String user, String refusal) {
        UserMessages.Login guess = new UserMessages.Login(user, "a guess");
        assertThatThrownBy(() -> logins.logIn(guess, InetAddress.getLoopbackAddress()).join())
                .hasMessageContaining(refusal);
    }
}
