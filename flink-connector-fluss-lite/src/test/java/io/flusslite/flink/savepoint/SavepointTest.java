package io.flusslite.flink.savepoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import io.flusslite.flink.source.state.EnumeratorState;
import io.flusslite.flink.source.state.Split;
import io.flusslite.flink.source.state.StateFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.zip.CRC32C;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.FullyFinishedOperatorState;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is no savepoint, or no sound one. The end-to-end tests read those of real jobs. */
class SavepointTest {
    private static final Split WAITING = Split.ofLog(States.bucket(0), 10, OptionalLong.empty());
    private static final byte[] STATE =
            StateFormat.write(States.enumerator(List.of(), List.of(WAITING)));

    @TempDir Path folder;

    @Test
    void itIsFoundByItsFolderItsFileOrAUri() throws IOException {
        Path saved = write(folder.resolve("a b"), source(1, STATE));
        for (String location :
                List.of(
                        saved.toString(),
                        saved + "/",
                        saved + "/_metadata",
                        "file:" + saved,
                        saved.toUri().toString())) {
            Savepoint savepoint = Savepoint.read(location);
            assertThat(savepoint.path()).isEqualTo("file:" + saved);
            assertThat(((SavedSource.Sound) savepoint.sources().get(0)).splits())
                    .containsExactly(WAITING);
        }
    }

    @Test
    void aCopyHasTheSamePinAndAnotherJobsSavepointDoesNot() throws IOException {
        byte[] otherRun =
                StateFormat.write(
                        Json.read(
                                new String(
                                                Json.write(
                                                        States.enumerator(
                                                                List.of(), List.of(WAITING))),
                                                UTF_8)
                                        .replace("\"run\":\"run\"", "\"run\":\"other\"")
                                        .getBytes(UTF_8),
                                EnumeratorState.class,
                                "state"));
        String original =
                Savepoint.read(write(folder.resolve("a"), source(1, STATE)).toString())
                        .fingerprint();

        assertThat(
                        Savepoint.read(write(folder.resolve("b"), source(1, STATE)).toString())
                                .fingerprint())
                .isEqualTo(original);
        assertThat(
                        Savepoint.read(write(folder.resolve("c"), source(1, otherRun)).toString())
                                .fingerprint())
                .isNotEqualTo(original);
    }

    @Test
    void aJobsFolderNamesItsNewestCompleteCheckpoint() throws IOException {
        write(folder.resolve("chk-10"), source(1, STATE));
        write(folder.resolve("chk-9"), source(1, STATE));
        Files.createDirectory(folder.resolve("chk-11"));
        assertRefused(
                folder, ErrorCode.INVALID_ARGUMENT, "complete is file:" + folder.resolve("chk-10"));
    }

    @Test
    void whatIsNoSavepointIsToldFromADamagedOne() throws IOException {
        assertRefused("", ErrorCode.INVALID_ARGUMENT, "path is empty");
        assertRefused(folder.resolve("100%"), ErrorCode.INVALID_ARGUMENT, "There is nothing at");
        assertRefused(folder, ErrorCode.INVALID_ARGUMENT, "has no _metadata");
        assertRefused("nosuchscheme:/s", ErrorCode.UNSUPPORTED, "no file system");
        assertRefused(
                Files.writeString(folder.resolve("job.sql"), "SELECT 1;"),
                ErrorCode.INVALID_ARGUMENT,
                "not Flink's metadata");
        Files.writeString(folder.resolve("_metadata"), "SELECT 1;");
        assertRefused(folder, ErrorCode.CORRUPT, "does not begin as");
        Files.write(
                folder.resolve("_metadata"),
                ByteBuffer.allocate(8).putInt(Checkpoints.HEADER_MAGIC_NUMBER).putInt(99).array());
        assertRefused(folder, ErrorCode.INCOMPATIBLE, "Flink's format 99");
    }

    @Test
    void itIsDamagedWhereverItIsCut() throws IOException {
        byte[] whole = Files.readAllBytes(write(folder, source(1, STATE)).resolve("_metadata"));
        for (int length = 0; length < whole.length; length++) {
            Files.write(folder.resolve("_metadata"), Arrays.copyOf(whole, length));
            assertRefused(folder, ErrorCode.CORRUPT, "is damaged");
        }
    }

    @Test
    void noChangedByteHidesASource() throws IOException {
        for (int at = 0; at < STATE.length; at++) {
            byte[] changed = STATE.clone();
            changed[at] ^= 1;
            assertThat(SourceStates.read(source(1, changed)))
                    .contains(new SavedSource.Unreadable("orders (uid u)", Reason.STATE_CORRUPT));
        }
    }

    @Test
    void newerStateIsNotTakenForCorrupt() throws IOException {
        byte[] json = "{\"version\":2,\"all\":\"new\"}".getBytes(UTF_8);
        CRC32C checksum = new CRC32C();
        checksum.update(json);
        byte[] state =
                ByteBuffer.allocate(json.length + 4)
                        .put(json)
                        .putInt((int) checksum.getValue())
                        .array();
        assertThat(SourceStates.read(source(2, state)))
                .contains(new SavedSource.Unreadable("orders (uid u)", Reason.STATE_NEWER));
    }

    @Test
    void withoutASourceThatItCanReadItSaysSo() throws IOException {
        assertRefused(
                write(folder, source(1, "{\"version\":1,\"topics\":[]}".getBytes(UTF_8))),
                ErrorCode.INVALID_ARGUMENT,
                "no state of a fluss-lite source");
        assertRefused(
                write(folder, new FullyFinishedOperatorState(null, null, new OperatorID(), 1, 1)),
                ErrorCode.INVALID_ARGUMENT,
                "had finished");
        assertRefused(
                write(folder, source(0, wrapped(1, STATE))), ErrorCode.UNSUPPORTED, "HybridSource");
    }

    private static void assertRefused(Object location, ErrorCode code, String words) {
        assertThat(
                        catchThrowableOfType(
                                FlussLiteException.class,
                                () -> Savepoint.read(location.toString())))
                .returns(code, FlussLiteException::code)
                .hasMessageContaining(words);
    }

    private static OperatorState source(int version, byte[] state) {
        OperatorState operator = new OperatorState("orders", "u", new OperatorID(), 1, 1);
        operator.setCoordinatorState(
                new ByteStreamStateHandle("coordinator", wrapped(version, state)));
        return operator;
    }

    private static byte[] wrapped(int version, byte[] state) {
        return ByteBuffer.allocate(12 + state.length)
                .putInt(1)
                .putInt(version)
                .putInt(state.length)
                .put(state)
                .array();
    }

    private static Path write(Path savepoint, OperatorState operator) throws IOException {
        try (OutputStream out =
                Files.newOutputStream(Files.createDirectories(savepoint).resolve("_metadata"))) {
            Checkpoints.storeCheckpointMetadata(
                    new CheckpointMetadata(3, List.of(operator), List.of()), out);
        }
        return savepoint;
    }
}
