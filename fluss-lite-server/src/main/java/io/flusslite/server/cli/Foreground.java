package io.flusslite.server.cli;

import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine;

/** Keeps a service running until its process is told to stop. */
final class Foreground {
    /** For a parent process: its end, even by SIGKILL, closes the pipe and so stops the service. */
    @CommandLine.Option(names = "--stop-with-stdin", hidden = true)
    private boolean stopWithStdin;

    private volatile int status = Exit.DONE;

    static int requirePort(String flag, int port) {
        if (port < 0 || port > 0xFFFF) {
            throw FlussLiteException.invalid("%s must be from 0 to 65535, not %d.", flag, port);
        }
        return port;
    }

    /** Ends the process with a service's failure, after closing it as a signal would. */
    void fail(FlussLiteException failure) {
        System.err.println("fluss-lite: " + failure.getMessage());
        status = Exit.FAILED;
        new Thread(() -> Runtime.getRuntime().exit(status), "exit").start();
    }

    /** Says that the service is ready and where, and closes it when the JVM ends. */
    int run(String name, String where, Runnable close) throws IOException, InterruptedException {
        Runnable stop =
                () -> {
                    close.run();
                    System.out.println(name + " has stopped");
                    Runtime.getRuntime().halt(status); // After a signal the JVM would report 143.
                };
        Runtime.getRuntime().addShutdownHook(new Thread(stop, "stop"));
        System.out.println(name + " is ready on " + where);
        System.out.flush();
        if (stopWithStdin) {
            System.in.transferTo(OutputStream.nullOutputStream());
        } else {
            new CountDownLatch(1).await();
        }
        return Exit.DONE;
    }
}
