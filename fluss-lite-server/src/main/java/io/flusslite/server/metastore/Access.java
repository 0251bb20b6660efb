package io.flusslite.server.metastore;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;

/**
 * How a node is let into ZooKeeper.
 *
 * @param passwords none for no login, and two while one replaces the other
 * @param locks whether the znodes are for that login alone
 * @param authority the PEM file by which ZooKeeper's certificate is checked; without it, no TLS
 */
public record Access(String user, List<String> passwords, boolean locks, Optional<Path> authority) {
    public static final Access OPEN = new Access("", List.of(), false, Optional.empty());

    static final String SCHEME = "digest";

    public Access {
        passwords = List.copyOf(passwords);
    }

    @Override
    public String toString() {
        return user;
    }

    /** As ZooKeeper's digest scheme takes them. */
    List<String> logins() {
        return passwords.stream().map(password -> user + ":" + password).toList();
    }

    /** ZooKeeper puts in the session's logins, hashed as it is configured to. */
    List<ACL> acl() {
        return locks ? ZooDefs.Ids.CREATOR_ALL_ACL : ZooDefs.Ids.OPEN_ACL_UNSAFE;
    }

    /** What to do when ZooKeeper refuses. */
    String advice() {
        return passwords.isEmpty()
                ? "it needs a password. Set zookeeper.password-file, as on the other nodes."
                : "the user '%s' or the password is wrong. Check zookeeper.username and zookeeper.password-file against the other nodes'."
                        .formatted(user);
    }
}
