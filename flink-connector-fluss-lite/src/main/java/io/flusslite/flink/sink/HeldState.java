package io.flusslite.flink.sink;

import io.flusslite.flink.row.SavedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.table.data.RowData;

/** The rows that {@link UpdatePairing} holds, as union state. */
interface HeldState<T> {
    List<T> restored() throws Exception;

    void update(List<T> rows) throws Exception;

    /**
     * Values that are the table's rows change with its columns. Others are their serializer's
     * matter.
     */
    @SuppressWarnings("unchecked") // Then T is RowData.
    static <T> HeldState<T> of(
            OperatorStateStore store, Target<T> target, TypeSerializer<T> serializer)
            throws Exception {
        if (target.openSchema() instanceof RowDataSerialization) {
            SavedRows saved = new SavedRows(target.table());
            return (HeldState<T>)
                    HeldState.<RowData, byte[]>of(
                            store, BytePrimitiveArraySerializer.INSTANCE, saved::save, saved::load);
        }
        return of(store, serializer, row -> row, Optional::of);
    }

    private static <T, S> HeldState<T> of(
            OperatorStateStore store,
            TypeSerializer<S> serializer,
            Function<T, S> save,
            Function<S, Optional<T>> load)
            throws Exception {
        ListState<S> state =
                store.getUnionListState(new ListStateDescriptor<>("held-rows-v1", serializer));
        return new HeldState<>() {
            @Override
            public List<T> restored() throws Exception {
                List<T> rows = new ArrayList<>();
                state.get().forEach(saved -> load.apply(saved).ifPresent(rows::add));
                return rows;
            }

            @Override
            public void update(List<T> rows) throws Exception {
                state.update(rows.stream().map(save).toList());
            }
        };
    }
}
