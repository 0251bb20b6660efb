package io.flusslite.flink.savepoint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StateFormat;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.SnappyStreamCompressionDecorator;
import org.apache.flink.runtime.state.StreamCompressionDecorator;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;

/**
 * Takes a fluss-lite source's state out of Flink's wrapping. It goes by the offsets in the
 * metadata, and so never reads the serializers' snapshots, which would load classes.
 *
 * <pre>
 *   coordinator:  int format | int version | int length | enumerator's state
 *   a subtask:    int format | boolean compressed | serializers' snapshots | elements
 *   an element:   int length | int version | int length | split
 * </pre>
 */
final class SourceStates {
    private static final String SPLITS = "SourceReaderState";
    private static final int COORDINATOR_HEADER_BYTES = 3 * Integer.BYTES;
    private static final int SUBTASK_FORMAT = 6;
    private static final int MAX_SUBTASK_BYTES = 512 << 20;
    private static final Pattern OPENING = Pattern.compile("\\{\"version\":\\d+,\"table_id\":");

    private SourceStates() {}

    /** Empty for any operator but a fluss-lite source that has yet to finish. */
    static Optional<SavedSource> read(OperatorState operator) throws IOException {
        ByteStreamStateHandle coordinator = operator.getCoordinatorState();
        if (coordinator == null || !isOurs(coordinator.getData(), operator)) {
            return Optional.empty();
        }
        List<Subtask> subtasks = new ArrayList<>();
        for (OperatorSubtaskState subtask : operator.getStates()) {
            for (OperatorStateHandle handle : subtask.getManagedOperatorState()) {
                OperatorStateHandle.StateMetaInfo splits =
                        handle.getStateNameToPartitionOffsets().get(SPLITS);
                if (splits != null && splits.getOffsets().length > 0) {
                    subtasks.add(new Subtask(bytesOf(handle, operator), splits.getOffsets()));
                }
            }
        }
        return Optional.of(decode(operator, coordinator.getData(), subtasks));
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Subtask(byte[] bytes, long[] offsets) {}

    /** All is in memory by now, so any failure is the state's own. */
    private static SavedSource decode(
            OperatorState operator, byte[] coordinator, List<Subtask> subtasks) {
        try {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(coordinator));
            in.skipNBytes(Integer.BYTES);
            EnumeratorState enumerator = versioned(in, EnumeratorState.class);
            List<Split> splits = new ArrayList<>();
            for (Subtask subtask : subtasks) {
                for (long offset : subtask.offsets()) {
                    try (DataInputStream element =
                            new DataInputStream(open(subtask.bytes(), offset))) {
                        element.skipNBytes(Integer.BYTES);
                        splits.add(versioned(element, Split.class));
                    }
                }
            }
            return new SavedSource.Sound(
                    nameOf(operator), operator.getOperatorID().toHexString(), enumerator, splits);
        } catch (IOException | RuntimeException e) {
            boolean newer =
                    e instanceof FlussLiteException known && known.code() == ErrorCode.INCOMPATIBLE;
            return new SavedSource.Unreadable(
                    nameOf(operator), newer ? Reason.STATE_NEWER : Reason.STATE_CORRUPT);
        }
    }

    /** Flink does not store a source's class. Damage must not make ours look like another's. */
    private static boolean isOurs(byte[] coordinator, OperatorState operator) {
        if (coordinator.length <= COORDINATOR_HEADER_BYTES) {
            return false;
        }
        byte[] state =
                Arrays.copyOfRange(coordinator, COORDINATOR_HEADER_BYTES, coordinator.length);
        String text = new String(state, ISO_8859_1);
        Matcher opening = OPENING.matcher(text);
        if (!opening.find()) {
            return (text.startsWith("{\"version\":") && StateFormat.isIntact(state))
                    || (text.contains("\"unplanned\":[") && text.contains("\"holds\":["));
        }
        if (opening.start() > 0) {
            throw FlussLiteException.of(
                    ErrorCode.UNSUPPORTED,
                    "%s keeps a fluss-lite source's state inside its own, as a HybridSource does."
                            + " That cannot be checked or pinned. Try a restore instead.",
                    nameOf(operator));
        }
        return true;
    }

    private static byte[] bytesOf(OperatorStateHandle handle, OperatorState operator)
            throws IOException {
        if (handle.getStateSize() > MAX_SUBTASK_BYTES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A reader of %s has %d bytes of state; the limit is %s. Try a restore instead.",
                    nameOf(operator),
                    handle.getStateSize(),
                    Parsers.formatBytes(MAX_SUBTASK_BYTES));
        }
        try (InputStream in = handle.openInputStream()) {
            return in.readNBytes((int) Math.max(0, handle.getStateSize()));
        }
    }

    /** Flink ends a compressed frame before each element, so one can be read from its offset. */
    private static InputStream open(byte[] subtask, long offset) throws IOException {
        int from = Objects.checkIndex(Math.toIntExact(offset), subtask.length);
        InputStream rest = new ByteArrayInputStream(subtask, from, subtask.length - from);
        if (ByteBuffer.wrap(subtask).getInt() < SUBTASK_FORMAT || subtask[Integer.BYTES] == 0) {
            return rest;
        }
        StreamCompressionDecorator snappy = SnappyStreamCompressionDecorator.INSTANCE;
        ByteArrayOutputStream streamHeader = new ByteArrayOutputStream();
        snappy.decorateWithCompression(streamHeader).close();
        return snappy.decorateWithCompression(
                new SequenceInputStream(
                        new ByteArrayInputStream(streamHeader.toByteArray()), rest));
    }

    private static <T extends Record> T versioned(DataInputStream in, Class<T> type)
            throws IOException {
        int version = in.readInt();
        int length = in.readInt();
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException();
        }
        return StateFormat.read(version, bytes, type);
    }

    private static String nameOf(OperatorState operator) {
        String name =
                label(operator, "getOperatorName")
                        .orElse("Operator " + operator.getOperatorID().toHexString());
        return name + label(operator, "getOperatorUid").map(uid -> " (uid " + uid + ")").orElse("");
    }

    /** By reflection, since Flink 1.20 stores neither name nor uid. */
    private static Optional<String> label(OperatorState operator, String getter) {
        try {
            return ((Optional<?>) OperatorState.class.getMethod(getter).invoke(operator))
                    .map(Object::toString);
        } catch (ReflectiveOperationException e) {
            return Optional.empty();
        }
    }
}
