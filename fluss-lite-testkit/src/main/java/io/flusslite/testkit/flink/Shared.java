package io.flusslite.testkit.flink;

import io.flusslite.common.error.FlussLiteException;
import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets a job's serialized parts find an object of the test's, which is in the same JVM.
 *
 * @param id all that travels
 */
record Shared<T>(String id) implements Serializable {
    private static final Map<String, Object> OBJECTS = new ConcurrentHashMap<>();

    static <T> Shared<T> of(T object) {
        Shared<T> shared = new Shared<>(UUID.randomUUID().toString());
        OBJECTS.put(shared.id, object);
        return shared;
    }

    @SuppressWarnings("unchecked") // An id is made for one object.
    T get() {
        Object object = OBJECTS.get(id);
        if (object == null) {
            throw FlussLiteException.invalid(
                    "This job uses a hold, a recording or a cluster that is closed, or is of another test or JVM. Make a new one in this test.");
        }
        return (T) object;
    }

    void forget() {
        OBJECTS.remove(id);
    }
}
