package io.flusslite.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** Threads that each repeat a task. The first failure of any is kept for their owner. */
final class Loops {
    private final List<Thread> threads = new ArrayList<>();
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final AtomicReference<AssertionError> failure = new AtomicReference<>();

    /** Runs a task again and again, with a rest in between that sets the rate. */
    void start(String name, Duration rest, Runnable task) {
        Runnable loop =
                () -> {
                    try {
                        do {
                            task.run();
                        } while (!stopping.await(rest.toMillis(), TimeUnit.MILLISECONDS));
                    } catch (InterruptedException | RuntimeException | Error e) {
                        failure.compareAndSet(
                                null,
                                new AssertionError(
                                        "The " + name + " failed: " + e.getMessage(), e));
                    }
                };
        Thread thread = new Thread(loop, name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    void requireNoFailure() {
        if (failure.get() != null) {
            throw failure.get();
        }
    }

    /** Lets each task finish its round. */
    void finish() {
        stopping.countDown();
        Testbed.eventually().untilAsserted(() -> assertThat(threads).noneMatch(Thread::isAlive));
        requireNoFailure();
    }

    void abort() {
        stopping.countDown();
        threads.forEach(Thread::interrupt);
    }
}
