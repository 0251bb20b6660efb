package io.flusslite.testkit.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Writes to a {@link Recording}. Its state is the parts of tapes that had been written. */
record RecordingSink<T>(Shared<Recording<T>> recording)
        implements Sink<T>, SupportsWriterState<T, Tape.Part<T>> {
    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) {
        return restoreWriter(context, List.of());
    }

    @Override
    public StatefulSinkWriter<T, Tape.Part<T>> restoreWriter(
            WriterInitContext context, Collection<Tape.Part<T>> state) {
        List<Tape.Part<T>> restored = List.copyOf(state);
        Shared<Tape<T>> name =
                recording
                        .get()
                        .begin(
                                context.getJobInfo().getJobId(),
                                context.getTaskInfo().getIndexOfThisSubtask(),
                                restored);
        Tape<T> tape = name.get();
        TypeSerializer<T> serializer = context.createInputSerializer();
        return new StatefulSinkWriter<>() {
            @Override
            public void write(T row, Context unused) {
                tape.add(serializer.copy(row));
            }

            @Override
            public List<Tape.Part<T>> snapshotState(long checkpointId) {
                return Stream.concat(
                                restored.stream(), Stream.of(new Tape.Part<>(name, tape.size())))
                        .toList();
            }

            @Override
            public void flush(boolean endOfInput) {}

            @Override
            public void close() {}
        };
    }

    @Override
    public SimpleVersionedSerializer<Tape.Part<T>> getWriterStateSerializer() {
        return new SimpleVersionedSerializer<>() {
            @Override
            public int getVersion() {
                return 1;
            }

            @Override
            public byte[] serialize(Tape.Part<T> part) {
                return (part.tape().id() + " " + part.limit()).getBytes(UTF_8);
            }

            @Override
            public Tape.Part<T> deserialize(int version, byte[] bytes) {
                String[] words = new String(bytes, UTF_8).split(" ", 2);
                return new Tape.Part<>(new Shared<>(words[0]), Integer.parseInt(words[1]));
            }
        };
    }
}
