package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.table.TablePath;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A namespace for tables. */
@PublicApi
public record Database(String name, Optional<String> comment, Map<String, String> properties) {
    @PublicApi
    public Database {
        TablePath.requireName("database", name);
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
    }

    public static Database named(String name) {
        return new Database(name, Optional.empty(), Map.of());
    }
}
