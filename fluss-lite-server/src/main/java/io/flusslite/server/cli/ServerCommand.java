package io.flusslite.server.cli;

import io.flusslite.common.config.Option;
import io.flusslite.server.disk.Async;
import io.flusslite.server.node.Node;
import io.flusslite.server.node.ServerOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Runs a server until it is told to stop. */
@Command(
        name = "server",
        description = "Run a server, until SIGTERM or Ctrl-C.",
        footer = {
            "fluss-lite server",
            "fluss-lite server --data-dir /var/lib/fluss-lite -D kv.snapshot.interval=1min"
        })
final class ServerCommand implements Callable<Integer> {
    @CommandLine.Mixin private ServerSettings settings = new ServerSettings();

    @CommandLine.Option(
            names = "--port",
            paramLabel = "P",
            description = "For clients. Default: 9123; 0 picks a free one.")
    private @Nullable Integer port;

    @CommandLine.Option(
            names = "--http-port",
            paramLabel = "P",
            description = "For health and metrics. Default: 9124.")
    private @Nullable Integer httpPort;

    @CommandLine.Mixin private Foreground foreground = new Foreground();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Node node = Node.start(options());
        Async.onDone(node.expulsion(), foreground::fail, foreground::fail);
        String where =
                "%s (HTTP on %s)"
                        .formatted(
                                ServerOptions.format(node.address()),
                                ServerOptions.format(node.httpAddress()));
        return foreground.run("fluss-lite", where, node::close);
    }

    private Map<String, String> options() {
        Map<String, String> options = settings.options();
        overridePort(options, ServerOptions.BIND_LISTENERS, "--port", port);
        overridePort(options, ServerOptions.HTTP_LISTENER, "--http-port", httpPort);
        return options;
    }

    private static void overridePort(
            Map<String, String> options,
            Option<InetSocketAddress> listener,
            String flag,
            @Nullable Integer port) {
        if (port == null) {
            return;
        }

        String host = listener.get(options).getHostString();
        options.put(
                listener.key(),
                ServerOptions.format(
                        InetSocketAddress.createUnresolved(
                                host, Foreground.requirePort(flag, port))));
    }
}
