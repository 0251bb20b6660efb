package io.flusslite.flink.source;

import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.StateFormat;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * The enumerator's state in its stored form. It is decoded only when the enumerator starts: Flink
 * restores coordinators before the job runs, when a refusal could not yet fail it.
 */
public record EnumeratorCheckpoint(int version, byte[] bytes) {
    static EnumeratorCheckpoint of(EnumeratorState state) {
        return new EnumeratorCheckpoint(StateFormat.VERSION, StateFormat.write(state));
    }

    /** The state, or an error that says whether it is corrupt or newer. */
    public EnumeratorState decode() {
        return StateFormat.read(version, bytes, EnumeratorState.class);
    }

    static final class Serializer implements SimpleVersionedSerializer<EnumeratorCheckpoint> {
        @Override
        public int getVersion() {
            return StateFormat.VERSION;
        }

        @Override
        public byte[] serialize(EnumeratorCheckpoint checkpoint) {
            return checkpoint.bytes();
        }

        @Override
        public EnumeratorCheckpoint deserialize(int version, byte[] bytes) {
            return new EnumeratorCheckpoint(version, bytes);
        }
    }
}
