package io.flusslite.server;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.metastore.ManifestPointers;
import io.flusslite.server.remote.RemoteStore;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes the calls to real stores go wrong: all of them for a while, or one that is counted off. */
public final class Faults {
    /** What happens at the chosen call. */
    public enum Kind {
        /** Neither it nor any later call happens, until {@link #recover}. */
        CRASH,
        /** Its thread is interrupted just before it. */
        INTERRUPT,
        /** It happens, and its caller is told that it failed. */
        LOST_REPLY
    }

    private final AtomicInteger callsUntilFault = new AtomicInteger(-1);
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private volatile Kind kind;
    private volatile boolean down;
    private volatile CountDownLatch stall = new CountDownLatch(0);

    public RemoteStore around(RemoteStore store) {
        return around(RemoteStore.class, store);
    }

    /** The same object, but for its faults. */
    public <T> T around(Class<T> type, T real) {
        return type.cast(
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        (proxy, method, arguments) -> call(real, method, arguments)));
    }

    /** Lets {@code step} calls pass, and spoils the next. */
    public void arm(Kind fault, int step) {
        kind = fault;
        callsUntilFault.set(step);
    }

    public boolean hasStruck() {
        return callsUntilFault.get() < 0;
    }

    public void goDown() {
        down = true;
    }

    public void stall() {
        stall = new CountDownLatch(1);
    }

    public void recover() {
        callsUntilFault.set(-1);
        down = false;
        stall.countDown();
    }

    /** The names of the methods that have been called. */
    public List<String> calls() {
        return calls;
    }

    private Object call(Object real, Method method, Object[] arguments) throws Throwable {
        if (Set.of("locate", "close").contains(method.getName())) {
            return method.invoke(real, arguments);
        }
        calls.add(method.getName());
        try {
            stall.await(stall.getCount() == 0 ? 0 : 5, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Kind now = callsUntilFault.getAndDecrement() == 0 ? kind : null;
        down |= now == Kind.CRASH;
        if (down) {
            throw failure(method);
        }
        if (now == Kind.INTERRUPT) {
            Thread.currentThread().interrupt();
        }
        Object result;
        try {
            result = method.invoke(real, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
        if (now != Kind.LOST_REPLY) {
            return result;
        }
        if (result instanceof ManifestPointers.Outcome) {
            return ManifestPointers.Outcome.UNKNOWN;
        }
        throw failure(method);
    }

    private static Exception failure(Method method) {
        return method.getExceptionTypes().length > 0
                ? new IOException("the store is down")
                : new FlussLiteException(ErrorCode.UNAVAILABLE, "the store is down");
    }
}
