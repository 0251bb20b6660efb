package io.flusslite.contract;

import io.flusslite.client.ClientOptions;
import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.table.TableOptions;
import io.flusslite.flink.lookup.LookupOptions;
import io.flusslite.flink.sink.SinkOptions;
import io.flusslite.flink.source.SourceOptions;
import io.flusslite.flink.table.ConnectorOptions;
import io.flusslite.server.node.ServerOptions;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The places where options are set. */
enum OptionArea {
    CATALOG(ConnectorOptions.OF_CATALOG, "In `CREATE CATALOG`, beside the client's options."),
    CONNECTOR(
            ConnectorOptions.OF_DECLARED_TABLE,
            "For a table that is declared with no catalog of fluss-lite's."),
    TABLE(
            TableOptions.ALL,
            "Stored with the table. `fields.<column>.agg` has [a page of its own](merging.md#merge-engines)."),
    SOURCE(SourceOptions.ALL, "In a table, a hint or a source's `setOption`."),
    LOOKUP(LookupOptions.ALL, "In a table or a hint."),
    SINK(SinkOptions.ALL, "In a table, a hint or a sink's `setOption`."),
    CLIENT(
            ClientOptions.ALL,
            "In a catalog, a table, a hint, `setOption` or `FlussLiteClient.connect`."),
    SERVER(ServerOptions.ALL, "In the server's file, or after `-D`.");

    private static final String CHOICES = "expected one of [";

    final OptionSet set;
    final String where;

    OptionArea(OptionSet set, String where) {
        this.set = set;
        this.where = where;
    }

    String title() {
        return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }

    /** What a script may rely on: each key, its default, and each word that it takes. */
    Stream<String> promises() {
        return Stream.concat(
                        set.options().stream().flatMap(OptionArea::promises),
                        set.ignored().stream().map(foreign -> foreign.key() + " is accepted"))
                .map(line -> "option of " + name().toLowerCase(Locale.ROOT) + ": " + line);
    }

    private static Stream<String> promises(Option<?> option) {
        return Stream.of(
                        Stream.of("is accepted"),
                        option.defaultText().stream().map(text -> "defaults to " + text),
                        choices(option).stream().map(word -> "takes " + word))
                .flatMap(lines -> lines)
                .map(line -> option.key() + " " + line);
    }

    /** A parser names its choices when it is given none of them. */
    private static List<String> choices(Option<?> option) {
        try {
            option.parser().apply("?");
        } catch (IllegalArgumentException e) {
            String message = e.getMessage();
            if (message.startsWith(CHOICES)) {
                return List.of(
                        message.substring(CHOICES.length(), message.length() - 1).split(", "));
            }
        }
        return List.of();
    }
}
