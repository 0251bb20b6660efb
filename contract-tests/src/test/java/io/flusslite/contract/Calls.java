package io.flusslite.contract;

import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.Failure;
import io.flusslite.server.peer.PeerApi;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Every call of the protocol, from clients and between nodes. */
public final class Calls {
    private Calls() {}

    /** In the order of their ids. */
    public static List<Api<?, ?>> all() {
        return Stream.of(Api.class, PeerApi.class)
                .flatMap(holder -> Stream.of(holder.getFields()))
                .filter(field -> field.getType() == Api.class)
                .<Api<?, ?>>map(Calls::read)
                .sorted(Comparator.comparingInt(Api::id))
                .toList();
    }

    /** The name of every enum constant that a message can have, at any depth. */
    static Stream<String> words() {
        Set<Class<?>> seen = new HashSet<>();
        visit(Failure.class, seen);
        all().forEach(
                        call ->
                                Stream.of(call.request(), call.response())
                                        .forEach(type -> visit(type, seen)));
        return seen.stream()
                .filter(Class::isEnum)
                .flatMap(
                        type ->
                                Stream.of(type.getEnumConstants())
                                        .map(
                                                constant ->
                                                        type.getSimpleName()
                                                                + " "
                                                                + ((Enum<?>) constant).name()));
    }

    private static void visit(Type type, Set<Class<?>> seen) {
        if (type instanceof ParameterizedType generic) {
            Stream.of(generic.getActualTypeArguments()).forEach(part -> visit(part, seen));
        } else if (type instanceof Class<?> plain && seen.add(plain)) {
            Stream.ofNullable(plain.getRecordComponents())
                    .flatMap(Stream::of)
                    .forEach(part -> visit(part.getGenericType(), seen));
            Stream.ofNullable(plain.getPermittedSubclasses())
                    .flatMap(Stream::of)
                    .forEach(kind -> visit(kind, seen));
        }
    }

    private static Api<?, ?> read(Field constant) {
        try {
            return (Api<?, ?>) constant.get(null);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
