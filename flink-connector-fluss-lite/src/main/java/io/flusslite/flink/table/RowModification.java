package io.flusslite.flink.table;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.sink.FlussLiteSerializationSchema;
import io.flusslite.flink.sink.FlussLiteSink;
import io.flusslite.flink.sink.FlussLiteSinkBuilder;
import io.flusslite.flink.sink.SinkOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.StreamExchangeMode;
import org.apache.flink.streaming.runtime.partitioner.RebalancePartitioner;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * A DELETE or UPDATE that runs as a job: Flink finds the rows, and this writes them.
 *
 * <p>A blocking exchange lies between the two. So nothing is written until all is read, and a
 * writer that restarts is given the same values again.
 *
 * @param columns the key, and for an UPDATE what it sets and what is NOT NULL, in the table's order
 */
record RowModification(DeclaredTable table, RowKind kind, List<String> columns)
        implements SupportsRowLevelDelete.RowLevelDeleteInfo,
                SupportsRowLevelUpdate.RowLevelUpdateInfo,
                DataStreamSinkProvider {

    static RowModification delete(DeclaredTable table) {
        table.stored().requireDeletes();
        return of(table, RowKind.DELETE, List.of());
    }

    static RowModification update(DeclaredTable table, List<Column> updated) {
        TableInfo stored = table.stored();
        if (!table.hasPrimaryKey()) {
            throw FlussLiteException.invalid(
                    "%s is a log table, and UPDATE needs a primary key. Copy the rows, with their new values, to another table.",
                    stored.path());
        }
        if (stored.definition().mergeEngine().isPresent()) {
            throw FlussLiteException.invalid(
                    "%s has a 'table.merge-engine', which would merge an UPDATE's values with the stored ones instead of setting them. Use INSERT to merge.",
                    stored.path());
        }
        for (Column column : updated) {
            if (stored.schema().primaryKey().contains(column.getName())) {
                throw FlussLiteException.invalid(
                        "UPDATE cannot set '%s', which is in the primary key of %s. Insert the rows under their new keys, and delete the old ones.",
                        column.getName(), stored.path());
            }
            if (!column.isPhysical()) {
                throw FlussLiteException.invalid(
                        "UPDATE cannot set '%s', which %s does not store. Set only stored columns.",
                        column.getName(), stored.path());
            }
        }
        List<String> written = new ArrayList<>(updated.stream().map(Column::getName).toList());
        // Every partial write needs these, in case its row is gone by then.
        stored.schema().columns().stream()
                .filter(column -> !column.type().nullable())
                .forEach(column -> written.add(column.name()));
        return of(table, RowKind.UPDATE_AFTER, written);
    }

    private static RowModification of(DeclaredTable table, RowKind kind, List<String> set) {
        List<String> key = table.stored().schema().primaryKey();
        return new RowModification(
                table,
                kind,
                table.rowType().getFieldNames().stream()
                        .filter(name -> key.contains(name) || set.contains(name))
                        .toList());
    }

    @Override
    public Optional<List<Column>> requiredColumns() {
        return Optional.of(
                table.declared().getResolvedSchema().getColumns().stream()
                        .filter(column -> columns.contains(column.getName()))
                        .toList());
    }

    @Override
    public Optional<Integer> getParallelism() {
        return SinkOptions.PARALLELISM.find(table.options());
    }

    @Override
    public DataStreamSink<?> consumeDataStream(
            ProviderContext provider, DataStream<RowData> found) {
        String name = table.stored().path().toString();
        Transformation<RowData> rows =
                found.map(
                                new WholeRows(name, table.rowType(), columns, kind),
                                InternalTypeInfo.of(
                                        FlinkTypes.rowType(table.stored().schema().columns())))
                        .name("Rows to change")
                        .getTransformation();
        rows.setParallelism(found.getParallelism(), false);
        // The sink's own shuffle replaces this partitioner, and keeps the mode.
        DataStream<RowData> complete =
                new DataStream<>(
                        found.getExecutionEnvironment(),
                        new PartitionTransformation<>(
                                rows, new RebalancePartitioner<>(), StreamExchangeMode.BATCH));
        DataStreamSink<RowData> sink = complete.sinkTo(sink()).name(name);
        sink.getTransformation()
                .setParallelism(
                        getParallelism().orElse(found.getParallelism()),
                        getParallelism().isPresent());
        return sink;
    }

    /** Of the table's sink options, none that could change what the statement does. */
    private FlussLiteSink<RowData> sink() {
        Map<String, String> options = ConnectorOptions.select(table.options(), SinkOptions.ALL);
        options.keySet().removeIf(key -> key.startsWith("sink."));
        FlussLiteSinkBuilder<RowData> builder =
                FlussLiteSink.<RowData>builder()
                        .setOptions(options)
                        .setOption(SinkOptions.UPDATE_BEFORE_TIMEOUT.key(), "0")
                        .setOption(SinkOptions.AGGREGATION_DELETE.key(), "REMOVE")
                        .setDatabase(table.stored().path().database())
                        .setTable(table.stored().path().table())
                        .setSerializationSchema(FlussLiteSerializationSchema.rowData());
        if (kind == RowKind.UPDATE_AFTER) {
            builder.setPartialUpdateColumns(columns.toArray(String[]::new));
        }
        return builder.build();
    }

    /** The last step before the exchange. It puts each value in its column's place. */
    private static final class WholeRows extends RichMapFunction<RowData, RowData> {
        private static final long serialVersionUID = 1L;

        private final String table;
        private final RowKind kind;
        private final int width;
        private final int[] places;
        private final RowData.FieldGetter[] getters;

        WholeRows(String table, RowType type, List<String> columns, RowKind kind) {
            this.table = table;
            this.kind = kind;
            width = type.getFieldCount();
            places = columns.stream().mapToInt(type::getFieldIndex).toArray();
            getters = new RowData.FieldGetter[places.length];
            for (int i = 0; i < places.length; i++) {
                getters[i] = RowData.createFieldGetter(type.getTypeAt(places[i]).copy(true), i);
            }
        }

        /** Flink reads again if it loses the exchange's files, even after some rows are written. */
        @Override
        public void open(OpenContext context) {
            if (getRuntimeContext().getTaskInfo().getAttemptNumber() > 0) {
                throw JobFailures.forGood(
                        FlussLiteException.invalid(
                                "Flink restarted the search for the rows to change in %s. It could now find the statement's own writes, and change a row twice. Some rows may have been changed: check them before you repeat the statement.",
                                table));
            }
        }

        @Override
        public RowData map(RowData found) {
            GenericRowData row = new GenericRowData(kind, width);
            for (int i = 0; i < places.length; i++) {
                row.setField(places[i], getters[i].getFieldOrNull(found));
            }
            return row;
        }
    }
}
