package io.flusslite.flink.job;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Clients for running tasks. */
public final class TaskClients {
    private TaskClients() {}

    /**
     * A client that waits for its first connection as long as for any later one. The address was
     * good when the job was built, so a server that is not there now is restarting.
     */
    public static FlussLiteClient connect(Map<String, String> options) {
        Map<String, String> patient = new TreeMap<>(options);
        patient.put(ClientOptions.CONNECT_TIMEOUT.key(), patience(options).toMillis() + "ms");
        return FlussLiteClient.connect(patient);
    }

    /** How long a job waits for a server that is away. */
    public static Duration patience(Map<String, String> options) {
        return Collections.max(
                List.of(
                        ClientOptions.CONNECT_TIMEOUT.get(options),
                        ClientOptions.RETRY_TIMEOUT.get(options)));
    }
}
