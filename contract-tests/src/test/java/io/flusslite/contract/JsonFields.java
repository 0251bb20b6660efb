package io.flusslite.contract;

import com.fasterxml.jackson.databind.JsonNode;
import io.flusslite.common.json.Json;
import io.flusslite.fuzz.Samples;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The path and the kind of every value in the JSON that users' scripts read. */
public final class JsonFields {
    private JsonFields() {}

    /** For the types that commands print with {@code --json}, by the command's name. */
    public static Stream<String> ofCommands(Map<String, Class<?>> printed) {
        return printed.entrySet().stream()
                .flatMap(
                        command ->
                                lines(
                                        command.getKey(),
                                        Samples.of(command.getValue()),
                                        Json::write));
    }

    /** For samples of what the HTTP API answers, by route. */
    public static Stream<String> ofRoutes(Map<String, Record> answers) {
        return answers.entrySet().stream()
                .flatMap(
                        route ->
                                lines(
                                        route.getKey(),
                                        route.getValue(),
                                        Json::writeWithQuotedLongs));
    }

    private static Stream<String> lines(
            String owner, Object sample, Function<Object, byte[]> writer) {
        return leaves(
                "json of " + owner + ": ", Json.read(writer.apply(sample), JsonNode.class, owner));
    }

    private static Stream<String> leaves(String path, JsonNode node) {
        return switch (node.getNodeType()) {
            case OBJECT ->
                    node.propertyStream()
                            .flatMap(
                                    field -> leaves(path + "." + field.getKey(), field.getValue()));
            case ARRAY -> node.valueStream().flatMap(item -> leaves(path + "[]", item));
            default -> Stream.of(path + " " + node.getNodeType().name().toLowerCase(Locale.ROOT));
        };
    }
}
