package io.flusslite.server.cli;

import io.flusslite.server.node.ServerOptions;
import io.flusslite.server.node.ZooKeeperNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Runs the bundled ZooKeeper alone, until it is told to stop. */
@Command(
        name = "zookeeper",
        description = {
            "Run the bundled ZooKeeper on loopback, until SIGTERM or Ctrl-C.",
            "It is for trying a cluster on one machine. A single server needs none."
        },
        footer = {
            "fluss-lite zookeeper --data-dir demo/zookeeper",
            "fluss-lite server --data-dir demo/0 -D tablet-server.id=0 \\",
            "  -D zookeeper.address=127.0.0.1:2181 -D remote.data.dir=demo/remote"
        })
final class ZooKeeperCommand implements Callable<Integer> {
    @CommandLine.Option(
            names = "--data-dir",
            paramLabel = "D",
            required = true,
            description = "Where its data is kept. Not a server's folder.")
    private Path dataDir = Path.of("");

    @CommandLine.Option(
            names = "--port",
            paramLabel = "P",
            description = "For the servers. Default: ${DEFAULT-VALUE}; 0 picks a free one.")
    private int port = 2181;

    @CommandLine.Mixin private Foreground foreground = new Foreground();

    @Override
    public Integer call() throws IOException, InterruptedException {
        InetSocketAddress address =
                new InetSocketAddress(
                        InetAddress.getLoopbackAddress(), Foreground.requirePort("--port", port));
        ZooKeeperNode zooKeeper = ZooKeeperNode.start(dataDir, address);
        return foreground.run(
                "ZooKeeper", ServerOptions.format(zooKeeper.address()), zooKeeper::close);
    }
}
