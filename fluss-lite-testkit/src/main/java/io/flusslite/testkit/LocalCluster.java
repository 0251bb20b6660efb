package io.flusslite.testkit;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.error.FlussLiteException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/**
 * ZooKeeper and several real nodes, each in a child process on free loopback ports, with one remote
 * folder between them.
 *
 * <pre>{@code
 * try (LocalCluster cluster = LocalCluster.builder().option("default.replication.factor", "3").start()) {
 *     String bootstrapServers = cluster.bootstrapServers();
 *     cluster.node(0).kill();
 * }
 * }</pre>
 *
 * <p>Nodes are numbered from 0. No process outlives this JVM.
 */
@PublicApi
public final class LocalCluster implements Deployment {
    private final Path folder;
    private final boolean temporary;
    private final Map<String, String> options;
    private final ChildJvm.Settings settings;
    private final ZooKeeperProcess zooKeeper;
    private final List<ServerProcess> nodes = new CopyOnWriteArrayList<>();

    /** Chooses how the cluster runs. */
    @PublicApi
    public static final class Builder {
        private final Map<String, String> options = new LinkedHashMap<>();
        private List<Map<String, String>> nodes = Collections.nCopies(3, Map.of());
        private Optional<Path> folder = Optional.empty();
        private ChildJvm.Settings settings = ChildJvm.Settings.DEFAULT;

        private Builder() {}

        /** How many nodes to start. Three by default. */
        public Builder nodes(int count) {
            if (count < 0) {
                throw FlussLiteException.invalid(
                        "A cluster cannot have %d nodes. Give 0 or more.", count);
            }
            return nodes(Collections.nCopies(count, Map.of()));
        }

        /** One node for each map, whose options override those of all nodes. */
        public Builder nodes(List<Map<String, String>> ownOptions) {
            nodes = List.copyOf(ownOptions);
            return this;
        }

        /** An option for all nodes, as {@code -D key=value} would set it. */
        public Builder option(String key, String value) {
            options.put(key, value);
            return this;
        }

        /**
         * A folder that outlives the cluster, for {@code node-ID} and {@code zookeeper}, a {@code
         * .log} beside each, and {@code remote}. By default all goes when the cluster is closed.
         */
        public Builder folder(Path kept) {
            folder = Optional.of(kept.toAbsolutePath());
            return this;
        }

        /** Replaces the flags of each JVM. */
        public Builder jvmOptions(List<String> flags) {
            settings = settings.withJvmOptions(flags);
            return this;
        }

        /** How long the start of a process may take. Two minutes by default. */
        public Builder startLimit(Duration limit) {
            settings = settings.withStartLimit(limit);
            return this;
        }

        /** Returns once every node has joined, or ends all and throws with a process's reason. */
        public LocalCluster start() {
            LocalCluster cluster = new LocalCluster(this);
            try {
                cluster.addNodes(nodes);
                return cluster;
            } catch (RuntimeException e) {
                cluster.close();
                throw e;
            }
        }
    }

    private LocalCluster(Builder builder) {
        temporary = builder.folder.isEmpty();
        folder = builder.folder.orElseGet(() -> Folders.createTemporary("fluss-lite-cluster-"));
        options = new LinkedHashMap<>(builder.options);
        settings = builder.settings;
        try {
            zooKeeper = new ZooKeeperProcess(folder, settings);
        } catch (RuntimeException e) {
            if (temporary) {
                Folders.delete(folder);
            }
            throw e;
        }
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The value for {@code bootstrap.servers}, which names every node. */
    @Override
    public String bootstrapServers() {
        return nodes.stream().map(ServerProcess::bootstrapServers).collect(Collectors.joining(","));
    }

    public ZooKeeperProcess zooKeeper() {
        return zooKeeper;
    }

    @Override
    public List<ServerProcess> nodes() {
        return List.copyOf(nodes);
    }

    public ServerProcess node(int id) {
        if (id < 0 || id >= nodes.size()) {
            throw FlussLiteException.invalid(
                    "There is no node %d. The cluster has %d, numbered from 0.", id, nodes.size());
        }
        return nodes.get(id);
    }

    /**
     * Starts a node with the next id for each map of options, all at once. If one fails, none is
     * left running.
     */
    public synchronized void addNodes(List<Map<String, String>> ownOptions) {
        List<CompletableFuture<ServerProcess>> starts = new ArrayList<>();
        for (Map<String, String> own : ownOptions) {
            starts.add(
                    CompletableFuture.supplyAsync(
                            describe(nodes.size() + starts.size(), own)::start,
                            LocalCluster::inNewThread));
        }
        try {
            awaitAll(starts);
        } catch (FlussLiteException e) {
            starts.stream()
                    .filter(start -> !start.isCompletedExceptionally())
                    .forEach(start -> end(start.join()));
            throw e;
        }
        starts.forEach(start -> nodes.add(start.join()));
    }

    /** Starts every node that is not running, all at once, on its old folder and ports. */
    public synchronized void restartEndedNodes() {
        awaitAll(
                nodes.stream()
                        .filter(node -> !node.handle().isAlive())
                        .map(
                                node ->
                                        CompletableFuture.runAsync(
                                                node::restart, LocalCluster::inNewThread))
                        .toList());
    }

    /** Kills every process, and deletes the temporary files. */
    @Override
    public synchronized void close() {
        nodes.forEach(ServerProcess::kill);
        zooKeeper.close();
        nodes.forEach(ServerProcess::close);
        if (temporary) {
            Folders.delete(folder);
        }
    }

    private ServerProcess.Builder describe(int id, Map<String, String> own) {
        ServerProcess.Builder node =
                ServerProcess.builder()
                        .dataDir(folder.resolve("node-" + id))
                        .logFile(folder.resolve("node-" + id + ".log"))
                        .option("zookeeper.address", zooKeeper.address())
                        .option("remote.data.dir", folder.resolve("remote").toString());
        options.forEach(node::option);
        own.forEach(node::option);
        return node.asNode(id, settings);
    }

    private static void end(ServerProcess node) {
        node.kill();
        node.close();
    }

    /**
     * Waits for all, even if one fails, so that no process starts after its owner has cleaned up.
     */
    private static void awaitAll(List<? extends CompletableFuture<?>> starts) {
        try {
            CompletableFuture.allOf(starts.toArray(CompletableFuture<?>[]::new)).join();
        } catch (CompletionException e) {
            throw FlussLiteException.from(e);
        }
    }

    private static void inNewThread(Runnable start) {
        new Thread(start, "fluss-lite-node-start").start();
    }
}
