package io.flusslite.testkit.flink;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;

/**
 * Hands the jobs that an environment executes to an object in this JVM. Flink finds it as a
 * service, so it works wherever options can be set, a SQL gateway's session included.
 */
public final class InJvmExecutor implements PipelineExecutorFactory {
    private static final String NAME = "fluss-lite-testkit";
    private static final String RECEIVER_KEY = NAME + ".executor";

    /** The options that send jobs to {@code receiver}. */
    static Map<String, String> target(Shared<PipelineExecutor> receiver) {
        return Map.of(DeploymentOptions.TARGET.key(), NAME, RECEIVER_KEY, receiver.id());
    }

    @Override
    public String getName() {
        return NAME;
    }

    @Override
    public boolean isCompatibleWith(Configuration options) {
        return NAME.equals(options.get(DeploymentOptions.TARGET));
    }

    @Override
    public PipelineExecutor getExecutor(Configuration options) {
        return new Shared<PipelineExecutor>(options.getString(RECEIVER_KEY, "")).get();
    }
}
