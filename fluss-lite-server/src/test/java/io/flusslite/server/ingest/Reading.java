package io.flusslite.server.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** A file taken through every step of an import, with no server. */
record Reading(Schema schema, List<String> rows, Findings findings, List<String> notes) {
    static final ReadOptions NO_FLAGS =
            new ReadOptions(
                    Optional.empty(),
                    OptionalLong.empty(),
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty(),
                    false);
    static final Clock NOW = Clock.fixed(Instant.parse("2025-06-15T12:00:00Z"), ZoneOffset.UTC);

    /** As with {@code --create}. */
    static Reading of(String text, String... key) throws IOException {
        return of(text.getBytes(UTF_8), NO_FLAGS, null, key);
    }

    static Reading of(String text, Schema schema) throws IOException {
        return of(text.getBytes(UTF_8), NO_FLAGS, TableDefinition.of(schema, Map.of()));
    }

    static Reading of(byte[] bytes, ReadOptions options, TableDefinition table, String... key)
            throws IOException {
        try (Input input = Input.of("file", new ByteArrayInputStream(bytes), UTF_8)) {

            TableFile file =
                    TableFile.survey(
                            input,
                            options,
                            Optional.ofNullable(table).map(TableDefinition::schema),
                            List.of(key),
                            read -> {});
            TableDefinition target =
                    table == null ? TableDefinition.of(file.inferSchema(), Map.of()) : table;
            RowMapping mapping =
                    file.mapTo(new TableInfo(1, new TablePath("db", "t"), target, 10_000, 0));
            Findings findings = file.check(mapping, NOW, read -> {});
            List<DataType> types = target.schema().types();
            List<String> rows = new ArrayList<>();
            file.forEachGoodRow(
                    findings,
                    row -> {
                        RowBatch batch = new RowBatch(types);
                        mapping.encode(row, batch);
                        rows.add(JavaValues.row(batch, types, 0).toString());
                    },
                    read -> {});
            return new Reading(target.schema(), rows, findings, file.notes());
        }
    }

    String columns() {
        return schema.columns().stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", "));
    }

    List<String> badRows() {
        return findings.firstBadRows().stream().map(Findings.BadRow::toString).toList();
    }
}
