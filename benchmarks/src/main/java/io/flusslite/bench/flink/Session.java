package io.flusslite.bench.flink;

import io.flusslite.bench.process.Machine;
import io.flusslite.bench.process.Patience;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/**
 * The one Flink cluster, inside this JVM, that runs every job. One for each job would load Flink's
 * RPC classes anew, and compiling those would be most of a short turn.
 */
final class Session {
    static final int PARALLELISM = 2;

    private static final int PORT = start();

    private Session() {}

    /** For a job. */
    static Configuration configuration() {
        return Configuration.fromMap(
                        Map.of(
                                "execution.target",
                                "remote",
                                "rest.address",
                                Machine.LOOPBACK,
                                "parallelism.default",
                                Integer.toString(PARALLELISM),
                                // Otherwise Flink copies each row, and that is most of what gets
                                // timed.
                                "pipeline.object-reuse",
                                "true",
                                "restart-strategy.type",
                                "none"))
                .set(RestOptions.PORT, PORT);
    }

    private static int start() {
        Configuration onLoopback =
                Configuration.fromMap(
                        Map.of(
                                "rest.address",
                                Machine.LOOPBACK,
                                "rest.bind-address",
                                Machine.LOOPBACK,
                                "rest.bind-port",
                                "0",
                                "jobmanager.bind-host",
                                Machine.LOOPBACK,
                                "taskmanager.bind-host",
                                Machine.LOOPBACK));
        MiniCluster cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(onLoopback)
                                .setNumSlotsPerTaskManager(PARALLELISM)
                                .build());
        try {
            cluster.start();
        } catch (Exception e) {
            throw new IllegalStateException("Cannot start Flink.", e);
        }
        return Patience.join(cluster.getRestAddress()).getPort();
    }
}
