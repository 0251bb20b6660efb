package io.flusslite.flink.catalog;

import static java.util.stream.Collectors.joining;

import io.flusslite.client.FlussLiteClient;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.annotation.ProcedureHint;

/** Every procedure of the catalog, with its arguments. */
public final class ProcedureSurface {
    private ProcedureSurface() {}

    public static List<String> lines() {
        // A client connects at its first call, and none is made.
        try (FlussLiteClient client = FlussLiteClient.connect("127.0.0.1:1")) {
            return Procedures.of(client).entrySet().stream()
                    .flatMap(
                            entry ->
                                    describe(entry.getValue().getClass())
                                            .map(line -> "procedure sys." + entry.getKey() + line))
                    .toList();
        }
    }

    private static Stream<String> describe(Class<?> procedure) {
        return Stream.of(procedure.getMethods())
                .flatMap(method -> Stream.of(method.getAnnotationsByType(ProcedureHint.class)))
                .flatMap(hint -> Stream.of(arguments(hint), " gives " + hint.output().value()))
                .filter(line -> !line.endsWith(" "));
    }

    private static String arguments(ProcedureHint hint) {
        return Stream.of(hint.argument())
                .map(argument -> argument.name() + " " + argument.type().value())
                .collect(joining(", ", "(", ")"));
    }
}
