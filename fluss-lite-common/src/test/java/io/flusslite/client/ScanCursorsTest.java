package io.flusslite.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.transport.Reply;
import io.flusslite.common.RandomData;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.column.ByteSink;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.DataMessages.Fetched;
import io.flusslite.common.protocol.DataMessages.FetchedBucket;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScanCursorsTest {
    private static final List<Column> COLUMNS = RandomData.columns(List.of(DataType.BIGINT));
    private static final BucketId A = new BucketId(1, 0, 0);
    private static final BucketId B = new BucketId(1, 0, 1);

    /** Rows that encode to a hundred bytes, and decode to half of what one take may return. */
    private static final int LARGE = Limits.MAX_BATCH_ROWS;

    private final ScanCursors cursors =
            new ScanCursors(new TablePath("db", "t"), new BatchDecoder(COLUMNS)::decode);

    @BeforeEach
    void seekBothBuckets() {
        cursors.seek(A, 0);
        cursors.seek(B, 0);
    }

    @Test
    void theNextFetchIsKnownBeforeDecodingAndPutsServedBucketsLast() {
        cursors.seek(A, 3);

        cursors.accept(plan(), answer(A, batch(0, 5), batch(5, 5)));

        assertThat(plan().offsets())
                .containsExactly(new BucketOffset(B, 0), new BucketOffset(A, 10));
        assertThat(take()).containsExactly("3..5", "5..10");
    }

    @Test
    void aBatchThatARemoteSegmentsLogicalEndCutsCountsOnlyUpToThere() {
        byte[] batch = batch(0, 10);
        LogSlice slice = new LogSlice(List.of(ByteBuffer.wrap(batch)), 6);
        FetchedBucket share = new FetchedBucket(A, batch.length, slice.cutAt(), 20);
        cursors.accept(
                plan(), new Reply<>(new Fetched(List.of(share), List.of(), List.of()), batch));

        assertThat(plan().offsets()).contains(new BucketOffset(A, 6));
        assertThat(take()).containsExactly("0..6");
        cursors.accept(plan(), answer(A, batch(4, 8)));
        assertThat(take()).containsExactly("6..12");
    }

    @Test
    void anAnswerFromBeforeASeekOrRemoveIsDropped() {
        ScanCursors.Plan plan = plan();
        cursors.seek(A, 0);
        cursors.accept(plan, answer(A, batch(0, 5)));
        cursors.accept(plan, answer(B, batch(0, 5)));
        cursors.remove(B);

        assertThat(take()).isEmpty();
        assertThat(plan().offsets()).containsExactly(new BucketOffset(A, 0));
    }

    @Test
    void aTakeIsBoundedByDecodedSizeAndAPauseLosesNothing() {
        cursors.accept(
                plan(), answer(A, batch(0, LARGE), batch(LARGE, LARGE), batch(2 * LARGE, LARGE)));

        assertThat(take()).containsExactly("0..65536", "65536..131072");
        cursors.pause(A);
        assertThat(take()).isEmpty();
        assertThat(plan().offsets()).containsExactly(new BucketOffset(B, 0));
        cursors.resume(A);
        assertThat(plan().offsets()).contains(new BucketOffset(A, 2 * LARGE));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 20, 80})
    void aCorruptBatchFailsItsBucketAfterTheSoundOnes(int position) {
        byte[] damaged = batch(5, 5);
        damaged[position] ^= 1;

        cursors.accept(plan(), answer(A, batch(0, 5), damaged, batch(10, 5)));

        List<String> results = take();
        assertThat(results).hasSize(2).startsWith("0..5");
        assertThat(results.get(1))
                .startsWith("Cannot read bucket 0 of db.t at offset 5: A batch is corrupt")
                .contains("buckets/" + A, "later offset");
        assertThat(plan().offsets()).containsExactly(new BucketOffset(B, 0));
    }

    @Test
    void aGapIsNeverSkipped() {
        cursors.accept(plan(), answer(A, batch(1, 5)));

        assertThat(take()).singleElement().asString().contains("at offset 0", "offsets 1 to 5");
    }

    private ScanCursors.Plan plan() {
        return cursors.plan(cursors.activeBuckets());
    }

    private List<String> take() {
        return cursors.take().stream()
                .map(
                        result ->
                                result instanceof ScanResult.Rows rows
                                        ? (rows.baseOffset() + rows.firstRow())
                                                + ".."
                                                + rows.nextOffset()
                                        : ((ScanResult.Failed) result).failure().getMessage())
                .toList();
    }

    private static byte[] batch(long baseOffset, int rows) {
        LongVector zeros = new LongVector(new long[rows], new BitSet());
        byte[] bytes =
                new BatchEncoder(0, COLUMNS, Compression.NONE)
                        .encode(new RowBatch(zeros, new ColumnVector[] {zeros}));
        Batch.read(ByteBuffer.wrap(bytes)).stamp(baseOffset, 0, 0);
        return bytes;
    }

    private static Reply<Fetched> answer(BucketId bucket, byte[]... batches) {
        ByteSink payload = new ByteSink();
        Stream.of(batches).forEach(batch -> payload.write(batch, 0, batch.length));
        FetchedBucket share =
                new FetchedBucket(bucket, payload.size(), OptionalLong.empty(), Long.MAX_VALUE);
        return new Reply<>(
                new Fetched(List.of(share), List.of(), List.of()), payload.toByteArray());
    }
}
