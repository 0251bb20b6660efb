package io.flusslite.common.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.Refusals;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.batch.BatchEncoder;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.json.SealedJson;
import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.ManifestOwner;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemoteLogReaderTest {
    private static final Schema SCHEMA =
            Schema.builder()
                    .column("id", DataType.BIGINT)
                    .column("wide", DataType.BYTES)
                    .column("last", DataType.BIGINT)
                    .build();

    private final Map<String, byte[]> objects = new HashMap<>();
    private final List<Integer> rangeReads = new ArrayList<>();

    private final RemoteFiles files =
            new RemoteFiles() {
                @Override
                public byte[] read(String key) throws IOException {
                    return Optional.ofNullable(objects.get(key))
                            .orElseThrow(() -> new NoSuchFileException(key));
                }

                @Override
                public byte[] read(String key, long position, int length) throws IOException {
                    if (position + length > read(key).length) {
                        throw new EOFException(key);
                    }
                    rangeReads.add(length);
                    return Arrays.copyOfRange(read(key), (int) position, (int) position + length);
                }

                @Override
                public URI locate(String key) {
                    return URI.create("test:/" + key);
                }
            };

    private BatchEncoder encoder = new BatchEncoder(0, SCHEMA.columns(), Compression.NONE);
    private final RemoteLogReader reader = new RemoteLogReader(files);

    /** Bounds fall anywhere, also inside batches, which each leader has cut in its own way. */
    @RepeatedTest(20)
    void overlappingSegmentsReadAsOneLog(RepetitionInfo run) throws IOException {
        Random random = new Random(run.getCurrentRepetition());
        Manifest manifest =
                Manifest.empty(
                        new ManifestOwner("db", "t", Optional.empty(), 1, OptionalLong.empty(), 0));
        long end = 0;
        while (end < 300) {
            long start =
                    random.nextBoolean() ? end : random.nextLong(Math.max(0, end - 30), end + 1);
            end += random.nextInt(1, 40);
            manifest =
                    manifest.trimAndMerge(
                            List.of(),
                            List.of(
                                    store(
                                            start,
                                            end,
                                            random.nextInt(1, 8),
                                            random.nextInt(1, 4),
                                            3)));
        }

        long from = random.nextLong(end);
        List<Long> ids = new ArrayList<>();
        for (long next = from; next < end; ) {
            LogSlice slice =
                    reader.read(
                            "p",
                            manifest.contiguousFrom(next),
                            next,
                            Optional.of(Set.of(0)),
                            BatchFilter.NONE,
                            random.nextInt(2_000));
            for (long id : ids(slice)) {
                if (id >= next && id < slice.endOffset()) {
                    ids.add(id);
                }
            }
            next = slice.endOffset();
        }
        assertThat(ids).isEqualTo(LongStream.range(from, end).boxed().toList());
    }

    @Test
    void aTimeInAHiddenPartIsAnsweredByTheNextSegment() throws IOException {
        RemoteSegment whole = store(0, 10, 1, 4, 1);
        RemoteSegment a = new RemoteSegment(whole.id(), 0, 10, 0, 5, 9, whole.sizeInBytes());
        RemoteSegment b = store(5, 20, 1, 4, 1);
        RemoteSegment laterStart = new RemoteSegment(b.id(), 5, 20, 12, 20, 19, b.sizeInBytes());

        assertThat(reader.offsetAt("p", List.of(a, b), 4)).hasValue(4);
        assertThat(reader.offsetAt("p", List.of(a), 7)).isEmpty();
        assertThat(reader.offsetAt("p", List.of(a, b), 7)).hasValue(7);
        assertThat(reader.offsetAt("p", List.of(laterStart), 7)).hasValue(12);
        assertThat(reader.offsetAt("p", List.of(b), 20)).isEmpty();
    }

    @Test
    void onlyWantedColumnsAreReadAndNearRangesAreOneRequest() throws IOException {
        List<RemoteSegment> wide = List.of(store(0, 1_000, 10, 100, 1_000));
        assertThat(ids(reader.read("p", wide, 0, Optional.of(Set.of(0, 2)), BatchFilter.NONE, 1)))
                .hasSize(1_000);
        assertThat(rangeReads)
                .as("around the wide column, for all 100 batches")
                .hasSize(2)
                .allMatch(bytes -> bytes < 20_000);

        rangeReads.clear();
        reader.read(
                "p",
                List.of(store(0, 1_000, 10, 100, 10)),
                0,
                Optional.of(Set.of(0, 2)),
                BatchFilter.NONE,
                1);
        assertThat(rangeReads).as("across a narrow one").hasSize(1);
    }

    @Test
    void theChunksOfSkippedBatchesAreNotRead() throws IOException {
        encoder = BatchEncoder.forLog(SCHEMA, Compression.NONE);
        List<RemoteSegment> wide = List.of(store(0, 1_000, 10, 100, 1_000));
        Condition two = Condition.in("id", List.of(305L, 999L));
        LogSlice slice =
                reader.read(
                        "p",
                        wide,
                        0,
                        Optional.empty(),
                        BatchFilter.of(Optional.of(two.bind(SCHEMA))),
                        1);

        assertThat(slice.batches()).hasSize(100);
        List<ByteBuffer> kept =
                slice.batches().stream().filter(bytes -> !Batch.header(bytes).isSkipped()).toList();
        assertThat(ids(LogSlice.of(kept)))
                .isEqualTo(
                        LongStream.concat(LongStream.range(300, 310), LongStream.range(990, 1_000))
                                .boxed()
                                .toList());
        assertThat(rangeReads.stream().mapToInt(Integer::intValue).sum())
                .as("of 1 MB")
                .isLessThan(60_000);

        rangeReads.clear();
        reader.read(
                "p",
                wide,
                0,
                Optional.empty(),
                BatchFilter.of(Optional.of(Condition.less("id", 0L).bind(SCHEMA))),
                1);
        assertThat(rangeReads)
                .as("only the headers")
                .singleElement()
                .matches(bytes -> bytes < 20_000);
    }

    @Test
    void anyDamageIsNamedAndNeverReturned() {
        RemoteSegment segment = store(0, 6, 2, 3, 4);
        SegmentKeys keys = new SegmentKeys("p", segment.id());
        for (String key : List.of(keys.data(), keys.directory())) {
            byte[] sound = objects.get(key);
            for (int at = 0; at < sound.length; at++) {
                byte[] flipped = sound.clone();
                flipped[at] ^= 0x10;
                for (byte[] damaged : List.of(flipped, Arrays.copyOf(sound, at))) {
                    objects.put(key, damaged);
                    assertThatThrownBy(
                                    () ->
                                            new RemoteLogReader(files)
                                                    .read(
                                                            "p",
                                                            List.of(segment),
                                                            0,
                                                            Optional.empty(),
                                                            BatchFilter.NONE,
                                                            1))
                            .isInstanceOfSatisfying(
                                    FlussLiteException.class,
                                    e -> assertThat(e.code()).isEqualTo(ErrorCode.CORRUPT))
                            .hasMessageContaining("test:/" + key);
                }
            }
            objects.put(key, sound);
        }
    }

    @ParameterizedTest
    @CsvSource({"-1, 9", "0, 9", "2147483647, 9", "100, -1", "100, 2147483647"})
    void aDirectoryWithImpossibleLengthsIsDamagedThoughItsChecksumIsRight(
            int headerBytes, int runBytes) {
        record Unchecked(
                long endOffset,
                long lastCommitTimeMillis,
                int headerBytes,
                List<Stripe.Run> runs) {}
        record Directory(List<Unchecked> stripes) {}
        RemoteSegment segment = store(0, 6, 2, 3, 4);
        String key = new SegmentKeys("p", segment.id()).directory();
        objects.put(
                key,
                SealedJson.write(
                        new Directory(
                                List.of(
                                        new Unchecked(
                                                6,
                                                0,
                                                headerBytes,
                                                List.of(new Stripe.Run(0, runBytes))))),
                        1));

        Refusals.assertRefused(
                () -> reader.read("p", List.of(segment), 0, Optional.empty(), BatchFilter.NONE, 1),
                ErrorCode.CORRUPT,
                "test:/" + key,
                "impossible lengths");
    }

    /** Each row's id is its offset, and each batch's commit time its first offset. */
    private RemoteSegment store(
            long start, long end, int batchRows, int stripeBatches, int wideBytes) {
        Random random = new Random(start);
        List<Batch> batches = new ArrayList<>();
        for (long base = start; base < end; base += batchRows) {
            RowBatch rows = new RowBatch(SCHEMA.types());
            for (long id = base; id < Math.min(end, base + batchRows); id++) {
                byte[] wide = new byte[wideBytes];
                random.nextBytes(wide);
                ((LongVector) rows.column(0)).append(id);
                ((BytesVector) rows.column(1)).append(wide);
                ((LongVector) rows.column(2)).append(-id);
                rows.finishRow(id % 3 == 0 ? ChangeKind.DELETE : ChangeKind.INSERT);
            }
            batches.add(Batch.read(ByteBuffer.wrap(encoder.encode(rows))));
            batches.get(batches.size() - 1).stamp(base, base, 1);
        }
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        List<Stripe> stripes = new ArrayList<>();
        for (int i = 0; i < batches.size(); i += stripeBatches) {
            Stripe.Encoded encoded =
                    Stripe.encode(batches.subList(i, Math.min(batches.size(), i + stripeBatches)));
            data.writeBytes(encoded.bytes());
            stripes.add(encoded.stripe());
        }
        SegmentKeys keys = new SegmentKeys("p", "s" + objects.size());
        objects.put(keys.data(), data.toByteArray());
        objects.put(keys.directory(), new SegmentDirectory(stripes).encode());
        return RemoteSegment.whole(
                keys.segmentId(),
                start,
                end,
                stripes.get(stripes.size() - 1).lastCommitTimeMillis(),
                data.size());
    }

    private static List<Long> ids(LogSlice slice) {
        List<Long> ids = new ArrayList<>();
        for (ByteBuffer bytes : slice.batches()) {
            RowBatch rows =
                    new BatchDecoder(SCHEMA.select(List.of("id")))
                            .decode(Batch.read(bytes.duplicate()));
            for (int row = 0; row < rows.size(); row++) {
                long id = ((LongVector) rows.column(0)).get(row);
                assertThat(rows.kind(row))
                        .isEqualTo(id % 3 == 0 ? ChangeKind.DELETE : ChangeKind.INSERT);
                ids.add(id);
            }
        }
        return ids;
    }
}
