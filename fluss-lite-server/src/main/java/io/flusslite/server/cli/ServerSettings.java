package io.flusslite.server.cli;

import io.flusslite.server.node.ServerOptions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The mixin that gathers a server's options, for the commands that work on its data folder. */
final class ServerSettings {
    @CommandLine.Option(
            names = "--data-dir",
            paramLabel = "D",
            description = "Where data is kept. Default: ./data")
    private @Nullable String dataDir;

    @CommandLine.Option(
            names = "--config",
            paramLabel = "F",
            description = "A YAML file of options.")
    private @Nullable Path config;

    @CommandLine.Option(
            names = "-D",
            paramLabel = "key=value",
            description = "An option; it overrides the file.")
    private Map<String, String> overrides = new LinkedHashMap<>();

    /** A new map, which the caller may change. */
    Map<String, String> options() {
        Map<String, String> options =
                new HashMap<>(config == null ? Map.of() : ConfigFile.read(config));
        options.putAll(overrides);
        if (dataDir != null) {
            options.put(ServerOptions.DATA_DIR.key(), dataDir);
        }
        return options;
    }
}
