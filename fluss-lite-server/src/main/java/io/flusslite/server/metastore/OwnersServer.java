package io.flusslite.server.metastore;

import java.io.IOException;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.server.RequestRecord;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;

/**
 * A ZooKeeper that hangs up on every connection that does not begin with one login. It guards the
 * door and not the znodes, so the login is stored nowhere and can be new at each start.
 */
final class OwnersServer extends ZooKeeperServer {
    private final Id owner;

    OwnersServer(Path directory, int tickMillis, Access access) throws IOException {
        super(directory.toFile(), directory.toFile(), tickMillis);
        try {
            owner =
                    new Id(
                            Access.SCHEME,
                            DigestAuthenticationProvider.generateDigest(access.logins().get(0)));
        } catch (NoSuchAlgorithmException e) {
            throw new IOException(e);
        }
    }

    @Override
    public void processPacket(ServerCnxn connection, RequestHeader header, RequestRecord request)
            throws IOException {
        boolean known = isOwners(connection);
        if (known || header.getType() == ZooDefs.OpCode.auth) {
            super.processPacket(connection, header, request);
        }
        if (!known && !isOwners(connection)) {
            throw new IOException("This ZooKeeper serves only the process that it is in.");
        }
    }

    private boolean isOwners(ServerCnxn connection) {
        return connection.getAuthInfo().contains(owner);
    }
}
