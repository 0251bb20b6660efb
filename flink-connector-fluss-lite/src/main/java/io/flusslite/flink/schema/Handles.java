package io.flusslite.flink.schema;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Method handles for a user's class, which are looked up once and then called for each row. */
final class Handles {
    @FunctionalInterface
    interface Finder {
        MethodHandle find(MethodHandles.Lookup lookup) throws ReflectiveOperationException;
    }

    private Handles() {}

    /** Whether a class is the user's own, with fields to match. */
    static boolean hasFields(Class<?> type) {
        return !type.isPrimitive()
                && !type.isArray()
                && !type.isEnum()
                && !type.isInterface()
                && !type.getName().startsWith("java.");
    }

    /** A record's components in order, or the fields that Flink serializes of a POJO. */
    static List<Field> fields(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            Stream.of(owner.getDeclaredFields())
                    .filter(
                            field ->
                                    !field.isSynthetic()
                                            && (field.getModifiers()
                                                            & (Modifier.STATIC
                                                                    | Modifier.TRANSIENT))
                                                    == 0)
                    .forEach(fields::add);
        }
        if (type.isRecord()) {
            List<String> order =
                    Stream.of(type.getRecordComponents()).map(RecordComponent::getName).toList();
            fields.sort(Comparator.comparingInt(field -> order.indexOf(field.getName())));
        }
        return fields;
    }

    /** The handle, with every parameter and its result as Object. */
    static MethodHandle find(Class<?> type, Finder finder) {
        try {
            MethodHandle handle =
                    finder.find(MethodHandles.privateLookupIn(type, MethodHandles.lookup()));
            return generic(handle);
        } catch (ReflectiveOperationException e) {
            throw new FlussLiteException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Cannot use %s. Make it a record, or a class with no final field and a constructor without parameters, in an open package."
                            .formatted(type.getName()),
                    e);
        }
    }

    static MethodHandle generic(MethodHandle handle) {
        return handle.asFixedArity().asType(handle.type().generic());
    }

    static Object call(MethodHandle handle, Object argument) {
        try {
            return (Object) handle.invokeExact(argument);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static Object call(MethodHandle handle, Object first, @Nullable Object second) {
        try {
            return (Object) handle.invokeExact(first, second);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static void call(MethodHandle handle, Object first, Object second, @Nullable Object third) {
        try {
            handle.invoke(first, second, third);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException unchecked
                ? unchecked
                : new IllegalStateException(failure);
    }
}
