package io.flusslite.testkit.junit;

import static java.util.Objects.requireNonNull;

import io.flusslite.testkit.flink.LocalFlink;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The servers and Flink clusters of one run of JUnit, which closes this when the run ends. */
@SuppressWarnings("deprecation") // JUnit 5 lacks what JUnit 6 would have in their place.
final class Pools implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    final Pool<Servers.Plan, Servers> servers = new Pool<>(Servers::start, Servers::close);
    final Pool<Map<String, String>, LocalFlink> flinks =
            new Pool<>(LocalFlink::start, LocalFlink::close);

    private Pools() {}

    static Pools of(ExtensionContext context) {
        return requireNonNull(
                context.getRoot()
                        .getStore(ExtensionContext.Namespace.create(Pools.class))
                        .getOrComputeIfAbsent(Pools.class, key -> new Pools(), Pools.class));
    }

    @Override
    public void close() {
        try {
            flinks.close();
        } finally {
            servers.close();
        }
    }
}
