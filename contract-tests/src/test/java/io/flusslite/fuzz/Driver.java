package io.flusslite.fuzz;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * What Jazzer calls, in the process that {@link Campaign} starts. Jazzer first reads every class on
 * the class path, which takes long and needs a large heap, so the product comes from a loader of
 * its own.
 */
public final class Driver {
    static final String CLASS_PATH_VARIABLE = "FUZZ_CLASS_PATH";

    private static Consumer<byte[]> judge;

    private Driver() {}

    /** The arguments are those of {@link Judge}. */
    @SuppressWarnings("unchecked")
    public static void fuzzerInitialize(String[] arguments)
            throws IOException, ReflectiveOperationException {
        List<URL> urls = new ArrayList<>();
        for (String entry : System.getenv(CLASS_PATH_VARIABLE).split(File.pathSeparator)) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        ClassLoader loader =
                new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        judge =
                (Consumer<byte[]>)
                        loader.loadClass(Driver.class.getPackageName() + ".Judge")
                                .getConstructor(String.class, String.class)
                                .newInstance(arguments[0], arguments[1]);
    }

    public static void fuzzerTestOneInput(byte[] input) {
        judge.accept(input);
    }

    public static void fuzzerTearDown() {
        System.err.println(judge);
    }
}
