package io.flusslite.testkit;

import io.flusslite.common.api.PublicApi;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The ZooKeeper of a {@link LocalCluster}, in a child process on a free loopback port. */
@PublicApi
public final class ZooKeeperProcess {
    private static final Pattern READY = Pattern.compile("ZooKeeper is ready on (\\S+:\\d+)");

    private final Path dataDir;
    private final ChildJvm child;
    private final String address;
    private final ReservedPorts ports = ReservedPorts.reserve();

    ZooKeeperProcess(Path clusterFolder, ChildJvm.Settings settings) {
        dataDir = clusterFolder.resolve("zookeeper");
        child =
                new ChildJvm(
                        "ZooKeeper",
                        settings,
                        clusterFolder.resolve("tmp"),
                        clusterFolder.resolve("zookeeper.log"));
        try {
            address = launch().group(1);
        } catch (RuntimeException e) {
            ports.close();
            throw e;
        }
    }

    /** The value for {@code zookeeper.address}. */
    public String address() {
        return address;
    }

    /** The operating system's process, which changes with each restart. */
    public ProcessHandle handle() {
        return child.handle();
    }

    /** Ends it with SIGKILL, and waits until it is gone. */
    public synchronized void kill() {
        child.kill();
    }

    /** Stops it if it runs, and starts it again on the same folder and port. */
    public synchronized void restart() {
        child.stop();
        launch();
    }

    synchronized void close() {
        kill();
        ports.close();
    }

    private MatchResult launch() {
        return child.launch(
                List.of(
                        "zookeeper",
                        "--data-dir",
                        dataDir.toString(),
                        "--port",
                        "" + ports.first()),
                READY);
    }
}
