package io.flusslite.server.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.ColumnChange;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AlterSchemaTest {
    private final Catalog catalog = new Catalog();
    private final TableDefinition definition =
            new TableDefinition(
                    Schema.builder()
                            .column("day", DataType.STRING)
                            .column("user", DataType.INT)
                            .column("n", DataType.INT.notNull())
                            .build(),
                    List.of("day"),
                    Map.of("bucket.key", "user", "table.auto-partition.key", "day"),
                    Optional.empty(),
                    Map.of());

    @BeforeEach
    void addTheTable() {
        catalog.add(
                new Catalog.TableEntry(
                        new TableInfo(1, new TablePath("db", "t"), definition, 1, 0), 0));
    }

    @Test
    void aRepeatSucceedsAlsoAfterAnotherChangeButAStaleCallFails() {
        alter(0, 11, ColumnChange.add("a", DataType.INT));
        alter(1, 12, ColumnChange.drop("a"));

        assertThat(alter(0, 11, ColumnChange.add("a", DataType.INT)).schema().id()).isEqualTo(2);
        assertThatThrownBy(() -> alter(0, 13, ColumnChange.add("b", DataType.INT)))
                .hasMessageContaining("has changed meanwhile");
    }

    @Test
    void aRenameTakesKeysAndOptionsAlong() {
        TableDefinition renamed =
                alter(0, 1, ColumnChange.rename("day", "d"), ColumnChange.rename("user", "u"))
                        .definition();

        assertThat(renamed.partitionKey()).containsExactly("d");
        assertThat(renamed.options())
                .isEqualTo(Map.of("bucket.key", "u", "table.auto-partition.key", "d"));
    }

    @Test
    void aColumnThatAMergeNeedsCanOnlyBeRenamed() {
        Schema keyed =
                Schema.builder()
                        .column("id", DataType.INT)
                        .column("n", DataType.INT)
                        .primaryKey("id")
                        .build();
        Map.<String, Function<String, Map<String, String>>>of(
                        "versioned",
                                name ->
                                        Map.of(
                                                "table.merge-engine",
                                                "versioned",
                                                "table.merge-engine.versioned.ver-column",
                                                name),
                        "aggregation",
                                name ->
                                        Map.of(
                                                "table.merge-engine",
                                                "aggregation",
                                                "fields." + name + ".agg",
                                                "sum"))
                .forEach(
                        (engine, options) -> {
                            catalog.add(
                                    new Catalog.TableEntry(
                                            catalog.table(1)
                                                    .with(
                                                            TableDefinition.of(
                                                                    keyed, options.apply("n"))),
                                            0));
                            assertThatThrownBy(() -> alter(0, 1, ColumnChange.drop("n")))
                                    .hasMessageContaining("merges rows by it");
                            assertThat(
                                            alter(
                                                            0,
                                                            1,
                                                            ColumnChange.widen(
                                                                    "n", DataType.BIGINT),
                                                            ColumnChange.rename("n", "m"))
                                                    .definition()
                                                    .options())
                                    .as(engine)
                                    .isEqualTo(options.apply("m"));
                        });
    }

    @Test
    void oneRefusedStepRefusesAll() {
        Map.of(
                        ColumnChange.drop("day"),
                        "partition key",
                        ColumnChange.widen("user", DataType.BIGINT),
                        "bucket key",
                        ColumnChange.widen("n", DataType.SMALLINT),
                        "narrower",
                        ColumnChange.widen("n", DataType.STRING),
                        "another kind",
                        ColumnChange.widen("a", DataType.decimal(5, 3)),
                        "fewer digits",
                        ColumnChange.widen("a", DataType.decimal(9, 2).notNull()),
                        "may be NULL",
                        ColumnChange.rename("n", "a"),
                        "already",
                        ColumnChange.moveAfter("n", "usr"),
                        "Did you mean 'user'")
                .forEach(
                        (change, reason) ->
                                assertThatThrownBy(
                                                () ->
                                                        alter(
                                                                0,
                                                                1,
                                                                ColumnChange.add(
                                                                        "a",
                                                                        DataType.decimal(5, 2)),
                                                                change))
                                        .hasMessageContaining(reason));

        assertThat(catalog.table(1).definition()).isEqualTo(definition);
    }

    @Test
    void aNodeThatLagsAsksForARetryAndAnOldReaderNamesTheNull() {
        TableDefinition newer = alter(0, 1, ColumnChange.widen("n", DataType.INT)).definition();
        RowBatch rows = new RowBatch(List.of(DataType.INT));
        rows.column(0).appendNull();
        rows.finishRow(ChangeKind.INSERT);
        Batch batch =
                Batch.read(
                        ByteBuffer.wrap(
                                new BatchEncoder(
                                                1,
                                                newer.schema().select(List.of("n")),
                                                Compression.NONE)
                                        .encode(rows)));
        BatchDecoder old = new BatchDecoder(definition, definition.schema().select(List.of("n")));

        assertThatThrownBy(() -> old.decode(batch))
                .matches(e -> FlussLiteException.from(e).code().isRetriable());
        assertThatThrownBy(() -> old.knowing(newer).decode(batch))
                .hasMessageContainingAll("Column 'n'", "value NULL");
    }

    @Test
    void theHistoryHasALimit() {
        IntStream.range(0, Limits.MAX_FORMER_SCHEMAS).forEach(id -> alter(id, id));

        assertThatThrownBy(() -> alter(Limits.MAX_FORMER_SCHEMAS, 0))
                .hasMessageContaining("the limits are 1000");
    }

    private TableInfo alter(int schemaId, long token, ColumnChange... changes) {
        catalog.add(
                catalog.planAlter(
                        new CatalogMessages.AlterSchema(
                                1, schemaId, List.of(changes), Optional.empty(), token)));
        return catalog.table(1);
    }
}
