package io.flusslite.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.Transaction;
import io.flusslite.common.admin.Snapshot;
import io.flusslite.common.json.Json;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.Key;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StateFormat;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;

/**
 * What a savepoint holds of the source and the sink. An input picks a valid value, and goes on as
 * {@link JsonInput} says.
 */
final class SavedState implements Fuzzable {
    private static final Key KEY = new Key(new byte[] {1, 2});

    private final List<Record> values;

    SavedState() {
        BucketId bucket = new BucketId(7, 1, 3);
        Split rebased =
                Split.fromSnapshot(bucket, new Snapshot(4, 10, 0))
                        .afterKey(KEY)
                        .rebasedOnto(new Snapshot(5, 16, 0));
        values =
                List.of(
                        rebased,
                        rebased.afterSnapshot(),
                        rebased.abandoned(),
                        Split.ofKeys(bucket, Samples.of(Partition.class)).afterKey(KEY),
                        Samples.of(EnumeratorState.class),
                        Samples.of(Transaction.class));
    }

    @Override
    public List<byte[]> seeds() {
        return JsonInput.seeds(values.stream().map(SavedState::json).toList());
    }

    @Override
    public void decode(ByteBuffer input) {
        Record valid = Inputs.pick(input, values);
        byte[] json = JsonInput.take(input, json(valid));
        if (valid instanceof Transaction) {
            JsonInput.requireStable(
                    Transaction.fromBytes(json), Transaction::toBytes, Transaction::fromBytes);
            return;
        }
        Function<byte[], Record> read =
                bytes -> StateFormat.read(StateFormat.VERSION, bytes, valid.getClass());
        Record state = read.apply(Checksums.sealState(json));
        JsonInput.requireStable(state, StateFormat::write, read);
        if (state instanceof EnumeratorState enumerator) {
            enumerator.leaseName();
            enumerator.unassigned().forEach(SavedState::finish);
        } else {
            finish((Split) state);
        }
    }

    /** The steps of a reader. */
    private static void finish(Split restored) {
        Split split = restored;
        split.hold();
        if (split.snapshot().isPresent()) {
            split = split.rebasedOnto(new Snapshot(9, 20, 0));
        }
        if (split.hasRows()) {
            split = split.afterKey(KEY).afterSnapshot();
        }
        split.floorOf(KEY);
        assertThat(split.abandoned().isFinished()).isTrue();
    }

    private static byte[] json(Record value) {
        return Json.writeVersioned(
                value, value instanceof Transaction ? Transaction.VERSION : StateFormat.VERSION);
    }
}
