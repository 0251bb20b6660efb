package io.flusslite.server;

import io.flusslite.server.metastore.Connection;
import io.flusslite.server.metastore.EmbeddedZooKeeper;
import io.flusslite.server.metastore.Seat;
import io.flusslite.server.replication.Member;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Makes a test the coordinator of a ZooKeeper. */
public final class Seats {
    public static final Member SELF = new Member(0, 1);

    private Seats() {}

    public static Connection connect(EmbeddedZooKeeper zooKeeper) {
        return zooKeeper.connect();
    }

    /** Waits until the seat is this connection's. */
    public static Seat win(Connection connection) {
        Seat seat = new Seat(connection, SELF);
        CompletableFuture<Boolean> won = new CompletableFuture<>();
        seat.bid(() -> won.complete(true));
        won.orTimeout(1, TimeUnit.MINUTES).join();
        return seat;
    }
}
