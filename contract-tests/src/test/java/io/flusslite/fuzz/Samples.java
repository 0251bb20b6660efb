package io.flusslite.fuzz;

import io.flusslite.common.filter.Filter;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.protocol.LeaseMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.FormerSchema;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A valid value of any record, with every optional part present. So a new call or field is fuzzed
 * with no change here, unless its constructor refuses the plain values.
 */
public final class Samples {
    private static final Schema SCHEMA =
            Rows.columns(
                            DataType.INT,
                            DataType.STRING,
                            DataType.map(DataType.DATE, Rows.WIDE_DECIMAL),
                            DataType.BIGINT)
                    .primaryKey("c0", "c1")
                    .build();

    private static final Map<Class<?>, Object> GIVEN =
            Map.ofEntries(
                    Map.entry(boolean.class, true),
                    Map.entry(Boolean.class, true),
                    Map.entry(int.class, 1),
                    Map.entry(Integer.class, 1),
                    Map.entry(long.class, 1L),
                    Map.entry(Long.class, 1L),
                    Map.entry(double.class, 0.5),
                    Map.entry(String.class, "a"),
                    Map.entry(byte[].class, new byte[] {1}),
                    Map.entry(URI.class, URI.create("file:/a")),
                    Map.entry(RemoteSegment.class, RemoteSegment.whole("a", 0, 9, 1, 1)),
                    Map.entry(
                            LeaseMessages.Want.class,
                            LeaseMessages.Want.named(new BucketId(1, 1, 1), 1, 1)),
                    Map.entry(UUID.class, new UUID(1, 2)),
                    Map.entry(OptionalInt.class, OptionalInt.of(1)),
                    Map.entry(OptionalLong.class, OptionalLong.of(1)),
                    Map.entry(DataType.class, DataType.array(Rows.WIDE_DECIMAL)),
                    Map.entry(Schema.class, SCHEMA),
                    Map.entry(
                            TableDefinition.class,
                            new TableDefinition(
                                    new Schema(1, SCHEMA.columns(), SCHEMA.primaryKey()),
                                    List.of("c1"),
                                    Map.of(
                                            "bucket.key",
                                            "c0",
                                            "table.merge-engine",
                                            "aggregation",
                                            "fields.c3.agg",
                                            "sum"),
                                    Optional.of("a"),
                                    Map.of("a", "b"),
                                    List.of(new FormerSchema(SCHEMA, 1)))),
                    Map.entry(
                            Filter.class,
                            new Filter.AllOf(
                                    List.of(
                                            new Filter.IsNull(0),
                                            new Filter.AnyOf(
                                                    List.of(
                                                            new Filter.Range(
                                                                    1,
                                                                    new byte[] {1},
                                                                    Optional.of(
                                                                            new byte[] {2}))))))));

    private Samples() {}

    public static <T> T of(Class<T> type) {
        return type.cast(make(type));
    }

    private static Object make(Type type) {
        if (type instanceof ParameterizedType generic) {
            Type part = generic.getActualTypeArguments()[0];
            if (generic.getRawType() == List.class) {
                return variants(part);
            } else if (generic.getRawType() == Set.class) {
                return Set.of(make(part));
            } else if (generic.getRawType() == Map.class) {
                return Map.of(make(part), make(generic.getActualTypeArguments()[1]));
            } else if (generic.getRawType() == Optional.class) {
                return Optional.of(make(part));
            }
            return makeRecord(
                    (Class<?>) generic.getRawType(),
                    component -> isListOfVariable(component) ? variants(part) : make(component));
        }
        Class<?> plain = (Class<?>) type;
        if (GIVEN.containsKey(plain)) {
            return GIVEN.get(plain);
        } else if (plain.isEnum()) {
            return plain.getEnumConstants()[0];
        } else if (plain.isSealed()) {
            return make(plain.getPermittedSubclasses()[0]);
        }
        return makeRecord(plain, Samples::make);
    }

    /** The one use of a type variable that a record makes so far. */
    private static boolean isListOfVariable(Type type) {
        return type instanceof ParameterizedType list
                && list.getActualTypeArguments()[0] instanceof TypeVariable;
    }

    private static Object makeRecord(Class<?> plain, Function<Type, Object> maker) {
        RecordComponent[] parts = plain.getRecordComponents();
        if (parts == null) {
            throw new IllegalStateException(advice(plain));
        }
        try {
            Constructor<?> constructor =
                    plain.getDeclaredConstructor(
                            Stream.of(parts)
                                    .map(RecordComponent::getType)
                                    .toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            return constructor.newInstance(
                    Stream.of(parts).map(part -> maker.apply(part.getGenericType())).toArray());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(advice(plain), e);
        }
    }

    private static String advice(Class<?> type) {
        return "Add a valid " + type.getName() + " to Samples.GIVEN.";
    }

    /** One of each kind, if the type has several. */
    private static List<Object> variants(Type type) {
        return type instanceof Class<?> plain && plain.isSealed() && !GIVEN.containsKey(plain)
                ? Stream.of(plain.getPermittedSubclasses()).map(Samples::make).toList()
                : List.of(make(type));
    }
}
