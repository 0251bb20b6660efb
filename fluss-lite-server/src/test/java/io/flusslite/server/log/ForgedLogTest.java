package io.flusslite.server.log;

import static io.flusslite.server.WordTable.batch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.json.SealedJson;
import io.flusslite.common.table.Compression;
import io.flusslite.server.WordTable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files whose checksums are right, and whose contents are not. */
class ForgedLogTest {
    @TempDir Path folder;

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            # case              | bytes | entries | position | end offset
            a negative size     | -1    | 1       | 0        | 1
            too few positions   | 60    | 2       | 0        | 1
            a negative position | 60    | 1       | -1       | 1
            a position past it  | 60    | 1       | 60       | 1
            a negative end      | 60    | 1       | 0        | -1
            too many records    | 60    | 1       | 0        | 9223372036854775807
            """)
    void anIndexThatContradictsItselfIsRebuilt(
            String name, long bytes, int count, long position, long endOffset) throws IOException {
        write("1=oak", "2=elm");
        long[] entries = new long[count];
        Segment.Checkpoint forged =
                new Segment.Checkpoint(
                        bytes,
                        new SegmentIndex.Saved(entries, entries, new long[] {position}),
                        BucketState.Saved.blank(endOffset));
        Files.write(Segment.at(folder, 0).indexFile(), SealedJson.write(forged, Segment.VERSION));

        assertThat(WordTable.rows(open().view().read(0, LogView.ReadLimit.about(1 << 20))))
                .containsExactly("+I[1, oak]", "+I[2, elm]");
    }

    @Test
    void aStateOfAnotherOffsetIsRefused() throws IOException {
        Segment segment = Segment.at(folder, 5);
        Files.createFile(segment.logFile());
        Files.write(
                segment.stateFile(),
                SealedJson.write(BucketState.Saved.blank(3), BucketState.VERSION));

        assertThatThrownBy(this::open)
                .hasMessageContainingAll(segment.stateFile().toString(), "the state at offset 3");
    }

    @Test
    void aReadNeverJumpsOverOffsets() throws IOException {
        write("1=oak");
        changeFirstBatch(bytes -> Batch.read(bytes).stamp(7, 0, 1));

        assertThatThrownBy(() -> open().view().read(0, LogView.ReadLimit.about(1)))
                .hasMessageContainingAll("Cannot read offset 0", "has the offset 7");
    }

    @Test
    void aLastBatchWhoseKindsCannotBeDecodedIsCutOffWithItsOffsets() throws IOException {
        RowBatch rows =
                new RowBatch(new LongVector(new long[] {9}, new BitSet()), new ColumnVector[0]);
        Files.write(
                Segment.at(folder, 0).logFile(),
                new BatchEncoder(0, List.of(), Compression.NONE).encode(rows));

        assertThat(open().state().endOffset()).isZero();
    }

    @Test
    void aHeaderThatClaimsMoreThanTheFileHasIsGivenNoRoom() throws IOException {
        write("1=oak");
        changeFirstBatch(bytes -> bytes.putInt(0, 60 << 20).putInt(56, 59 << 20));
        LogView view = open().view();
        ThreadMXBean memory = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = memory.getCurrentThreadAllocatedBytes();

        assertThatThrownBy(() -> view.read(0, LogView.ReadLimit.about(1)))
                .hasMessageContaining("cut short");
        assertThat(memory.getCurrentThreadAllocatedBytes() - before).isLessThan(30 << 20);
    }

    private void write(String... rows) throws IOException {
        try (LocalLog log = open()) {
            for (int i = 0; i < rows.length; i++) {
                log.append(batch(1, i + 1, rows[i]), 0, 1);
            }
        }
    }

    private void changeFirstBatch(Consumer<ByteBuffer> change) throws IOException {
        Path file = Segment.at(folder, 0).logFile();
        byte[] bytes = Files.readAllBytes(file);
        change.accept(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
        Files.write(file, bytes);
    }

    private LocalLog open() throws IOException {
        return LocalLog.open(folder, 1 << 20);
    }
}
