package io.flusslite.server.metastore;

import io.flusslite.server.access.Accounts;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.zookeeper.KeeperException;

/** The users, and the secret by which nodes know each other. Every method blocks. */
public final class AccountStore {
    private static final int MAX_RACES = 8;
    private static final int SECRET_BYTES = 32;

    /** One that was not written {@code locked} may have been read by anyone. */
    private record NodeSecret(String secret, boolean locked) {}

    private final Connection connection;
    private final Znodes znodes;

    public AccountStore(Connection connection) {
        this.connection = connection;
        znodes = new Znodes(connection);
    }

    /** Whether any node has ever run here with authentication. */
    public boolean wasUsed() {
        return !znodes.readAll(List.of(Layout.NODE_SECRET, Layout.ACCOUNTS)).isEmpty();
    }

    /**
     * The first node to ask makes it, and the first with a password for ZooKeeper makes it anew.
     */
    public String nodeSecret() {
        Optional<Znode> found = znodes.find(Layout.NODE_SECRET);
        if (found.isEmpty() || (connection.locks() && !found.get().as(NodeSecret.class).locked())) {
            znodes.transact(
                    List.of(
                            Step.swap(
                                    Layout.NODE_SECRET,
                                    found,
                                    new NodeSecret(newSecret(), connection.locks()))));
        }
        return znodes.find(Layout.NODE_SECRET).orElseThrow().as(NodeSecret.class).secret();
    }

    static String newSecret() {
        byte[] random = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    /**
     * By compare-and-set, so the change may be asked for more than once. False if it changed
     * nothing.
     */
    public boolean update(UnaryOperator<Accounts> change) {
        for (int race = 0; race < MAX_RACES; race++) {
            Optional<Znode> found = znodes.find(Layout.ACCOUNTS);
            Accounts before = found.map(znode -> znode.as(Accounts.class)).orElse(Accounts.NONE);
            Accounts next = change.apply(before);
            if (next.equals(before)) {
                return false;
            }
            if (znodes.transact(List.of(Step.swap(Layout.ACCOUNTS, found, next))).isEmpty()) {
                return true;
            }
        }
        throw connection.unavailable(new KeeperException.BadVersionException());
    }
}
