package io.flusslite.flink.table;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.row.RowKeys;
import io.flusslite.flink.row.SavedRows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a retraction that arrives after its successor from deleting that successor. It remembers,
 * for each primary key, the rows that were added and not yet retracted; the table has the newest.
 *
 * <p>A retraction that matches no such row is either late, for a row that an earlier job wrote, or
 * has an inexact image. A -D is then believed, so that no delete is lost. A -U is not, which at
 * worst leaves a row too many, and only if its update changed the key or was filtered out.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open before all else.
final class KeyOrder extends KeyedProcessFunction<String, RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final byte[] tableJson;
    private final RowData.FieldGetter[] fields;
    private final Duration stateTtl;
    private transient SavedRows saved;
    private transient ListState<byte[]> state;

    KeyOrder(TableInfo table, Duration stateTtl) {
        tableJson = Json.write(table);
        RowType rowType = FlinkTypes.rowType(table.schema().columns());
        fields = new RowData.FieldGetter[rowType.getFieldCount()];
        Arrays.setAll(fields, i -> RowData.createFieldGetter(rowType.getTypeAt(i).copy(true), i));
        this.stateTtl = stateTtl;
    }

    @Override
    public void open(OpenContext context) {
        saved = new SavedRows(Json.read(tableJson, TableInfo.class, "The sink's table"));
        var descriptor =
                new ListStateDescriptor<>("live-rows-v1", BytePrimitiveArraySerializer.INSTANCE);
        if (!stateTtl.isZero()) {
            descriptor.enableTimeToLive(StateTtlConfig.newBuilder(stateTtl).build());
        }
        state = getRuntimeContext().getListState(descriptor);
    }

    @Override
    public void processElement(RowData row, Context context, Collector<RowData> out)
            throws Exception {
        RowData image = withKind(row, RowKind.UPDATE_AFTER); // In binary form, rows compare.
        if (!FlinkTypes.changeKind(row.getRowKind()).isRetraction()) {
            state.add(saved.save(image));
            out.collect(row);
            return;
        }
        List<RowData> live = new ArrayList<>();
        Iterable<byte[]> stored = state.get();
        if (stored != null) { // With a TTL, there is no empty list.
            stored.forEach(bytes -> saved.load(bytes).ifPresent(live::add));
        }
        if (live.size() <= 1) {
            // A row that is spared is forgotten too, or a later delete could bring it back.
            state.clear();
            if (live.isEmpty()
                    || row.getRowKind() == RowKind.DELETE
                    || describes(image, live.get(0))) {
                out.collect(row);
            }
            return;
        }
        // A row with a column such as NOW() matches none, and most likely means the oldest.
        int retracted = Math.max(0, live.indexOf(image));
        live.remove(retracted);
        state.update(live.stream().map(saved::save).toList());
        if (retracted == live.size()) {
            out.collect(withKind(live.get(retracted - 1), RowKind.UPDATE_AFTER));
        }
    }

    /** A partial image has NULL for the columns that it leaves out. */
    private boolean describes(RowData image, RowData row) {
        if (image.equals(row)) {
            return true;
        }
        for (RowData.FieldGetter field : fields) {
            Object value = field.getFieldOrNull(image);
            if (value != null && !Objects.deepEquals(value, field.getFieldOrNull(row))) {
                return false;
            }
        }
        return true;
    }

    private RowData withKind(RowData row, RowKind kind) {
        RowData copy = saved.copy(row);
        copy.setRowKind(kind);
        return copy;
    }

    /** Selects a row's primary key. */
    static final class PrimaryKey implements KeySelector<RowData, String> {
        private static final long serialVersionUID = 1L;

        private final byte[] schemaJson;
        private transient @Nullable RowKeys keys;

        PrimaryKey(Schema schema) {
            schemaJson = Json.write(schema);
        }

        @Override
        public String getKey(RowData row) {
            if (keys == null) {
                Schema schema = Json.read(schemaJson, Schema.class, "The sink's schema");
                keys = new RowKeys(schema, schema.primaryKey());
            }
            try {
                return keys.key(row);
            } catch (FlussLiteException e) {
                throw JobFailures.ofRow(e);
            }
        }
    }
}
