package io.flusslite.e2e;

import java.net.URI;
import java.nio.file.Path;

/** Apart from {@link Maven}, whose properties a child JVM lacks. */
public final class Jars {
    private Jars() {}

    /** The jar or folder that a class was loaded from. */
    public static Path of(Class<?> type) {
        return Path.of(
                URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
