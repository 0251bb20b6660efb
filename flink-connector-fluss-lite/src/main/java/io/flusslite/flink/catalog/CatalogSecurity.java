package io.flusslite.flink.catalog;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.SecurityOptions;
import io.flusslite.client.transport.ServerAddress;
import io.flusslite.common.config.Option;
import io.flusslite.common.error.FlussLiteException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Keeps a catalog's login with the catalog. A hint may be part of a view that another user wrote,
 * and must not be able to send the reader's password, or any of their files, somewhere else.
 */
final class CatalogSecurity {
    private CatalogSecurity() {}

    /**
     * Where the catalog's server is, and how to get in. Each of its tables shows these as its own
     * options, since a sink in a compiled plan gets nothing else from its catalog. None is a
     * secret.
     */
    static Map<String, String> wayIn(Map<String, String> catalog) {
        Map<String, String> options = new TreeMap<>(catalog);
        options.keySet()
                .removeIf(
                        key ->
                                !key.startsWith(SecurityOptions.PREFIX)
                                        && !key.equals(ClientOptions.BOOTSTRAP_SERVERS.key()));
        return options;
    }

    /**
     * Throws if a table's options, with its hints, would change how or where the catalog logs in.
     */
    static void requireKept(Map<String, String> catalog, Map<String, String> table) {
        table.forEach(
                (key, value) -> {
                    if (key.startsWith(SecurityOptions.PREFIX) && !value.equals(catalog.get(key))) {
                        throw FlussLiteException.invalid(
                                "A hint or a plan cannot change '%s' for a catalog's table. Set it on the catalog, or make a second catalog.",
                                key);
                    }
                });
        Option<List<ServerAddress>> servers = ClientOptions.BOOTSTRAP_SERVERS;
        List<ServerAddress> own = servers.get(catalog);
        if (logsIn(catalog) && !own.containsAll(servers.find(table).orElse(own))) {
            throw FlussLiteException.invalid(
                    "A hint or a plan sets '%s' to %s, but the catalog's password goes only to %s. Remove the hint, or compile the plan again.",
                    servers.key(), servers.get(table), own);
        }
    }

    static boolean logsIn(Map<String, String> catalog) {
        return catalog.containsKey(SecurityOptions.USERNAME.key());
    }
}
