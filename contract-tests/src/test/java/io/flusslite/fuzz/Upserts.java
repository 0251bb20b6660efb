package io.flusslite.fuzz;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.KvCompression;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.server.kv.KvEngine;
import io.flusslite.server.kv.KvStore;
import io.flusslite.server.kv.KvWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A batch, as the leader of a primary-key bucket takes it. An input picks a table, and goes on with
 * the batch. Nothing is committed, so the store stays empty and earlier rows are in the overlay.
 */
final class Upserts implements Fuzzable {
    /** A table, and the rows that it has before each input. */
    private record Table(TableInfo info, byte[] rows) {}

    private final List<Table> tables = new ArrayList<>();
    private final KvStore store;

    Upserts(Path scratch) throws IOException {
        store =
                new KvEngine(8 << 20, scratch, Runnable::run)
                        .open(scratch.resolve("store"), KvCompression.NONE);
        for (DataType type : Rows.TYPES) {
            add(Map.of(), type.isScalar() ? type : DataType.INT, type);
        }
        add(Map.of("table.merge-engine", "first_row"), DataType.INT, DataType.STRING);
        add(
                Map.of(
                        "table.merge-engine",
                        "versioned",
                        "table.merge-engine.versioned.ver-column",
                        "c1"),
                DataType.INT,
                Rows.FINE_TIMESTAMP);
        for (DataType type : List.of(DataType.SMALLINT, DataType.FLOAT, Rows.WIDE_DECIMAL)) {
            for (String function : List.of("sum", "product", "max")) {
                add(
                        Map.of("table.merge-engine", "aggregation", "fields.c1.agg", function),
                        DataType.INT,
                        type);
            }
        }
        add(
                Map.of("table.merge-engine", "aggregation", "fields.c1.agg", "listagg"),
                DataType.INT,
                DataType.STRING);
    }

    private void add(Map<String, String> options, DataType key, DataType value) {
        Schema schema = Rows.columns(key, value, DataType.INT).primaryKey("c0").build();
        TableDefinition definition = TableDefinition.of(schema, options);
        Schema written = options.isEmpty() ? schema : new Schema(0, schema.columns(), List.of());
        tables.add(
                new Table(
                        new TableInfo(1, new TablePath("db", "t"), definition, 1, 0),
                        Rows.batch(written, 7, 3, Compression.NONE)));
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (int i = 0; i < tables.size(); i++) {
            Schema schema = tables.get(i).info().schema();
            Schema part = new Schema(0, schema.columns().subList(0, 2), List.of());
            byte[] partial = Rows.batch(part, 3, 3, Compression.NONE);
            Batch.read(ByteBuffer.wrap(partial)).markPartial();
            seeds.add(Inputs.of(i, tables.get(i).rows()));
            seeds.add(Inputs.of(i, partial));
        }
        return seeds;
    }

    @Override
    public void decode(ByteBuffer input) throws IOException {
        Table table = Inputs.pick(input, tables);
        Batch batch = Batch.read(Checksums.repairBatch(Inputs.rest(input)));
        if (batch.isSkipped()) {
            return; // It has no key column, for which Appender refuses it before the writer sees
            // it.
        }
        KvWriter writer = new KvWriter(table.info(), store);
        writer.write(Batch.read(ByteBuffer.wrap(table.rows())), 0, 0, changes -> {});
        writer.write(batch, 0, 0, changes -> requireReadable(changes, table.info().schema()));
    }

    @Override
    public Set<ErrorCode> refusals() {
        return EnumSet.of(
                ErrorCode.CORRUPT,
                ErrorCode.INCOMPATIBLE,
                ErrorCode.SCHEMA_NOT_KNOWN,
                ErrorCode.INVALID_ARGUMENT,
                ErrorCode.LIMIT_EXCEEDED);
    }

    /** What gets into a changelog must never stop its readers, or the recovery of the store. */
    private static void requireReadable(Batch changes, Schema schema) {
        try {
            Rows.read(
                    new BatchDecoder(schema.columns()).decode(Batch.read(changes.bytes())),
                    schema.columns());
        } catch (FlussLiteException e) {
            throw new AssertionError("A write was accepted, and its changelog is not.", e);
        }
    }
}
