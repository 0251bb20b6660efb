package io.flusslite.server.simulation;

import java.util.Arrays;
import java.util.List;

/** Delays, reorders, drops and repeats messages. Each direction of a link fails by itself. */
final class Network {
    /** ZooKeeper's address. Nodes have the ones below it. */
    static final int ZOOKEEPER = 5;

    private final World world;
    private final long[][] cutUntilMillis = new long[ZOOKEEPER + 1][ZOOKEEPER + 1];
    private final long[][] slowUntilMillis = new long[ZOOKEEPER + 1][ZOOKEEPER + 1];
    private int mishapPercent;

    Network(World world) {
        this.world = world;
        mishapPercent = world.pick(List.of(0, 2, 5, 15));
    }

    void send(int from, int to, Runnable delivery) {
        if (isCut(from, to) || world.chance(mishapPercent)) {
            return;
        }
        boolean isLate = world.now() < slowUntilMillis[from][to] || world.chance(mishapPercent);
        world.after(world.between(1, isLate ? 400 : 8), delivery);
        if (world.chance(mishapPercent)) {
            world.after(world.between(1, 800), delivery);
        }
    }

    boolean isCut(int from, int to) {
        return world.now() < cutUntilMillis[from][to];
    }

    void cut(int from, int to, long millis) {
        cutUntilMillis[from][to] = world.now() + millis;
    }

    void slow(int from, int to, long millis) {
        slowUntilMillis[from][to] = world.now() + millis;
    }

    void heal() {
        mishapPercent = 0;
        for (int from = 0; from <= ZOOKEEPER; from++) {
            Arrays.fill(cutUntilMillis[from], 0);
            Arrays.fill(slowUntilMillis[from], 0);
        }
    }
}
