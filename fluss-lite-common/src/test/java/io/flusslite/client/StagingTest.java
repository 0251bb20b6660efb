package io.flusslite.client;

import static io.flusslite.common.Refusals.assertInvalid;
import static io.flusslite.common.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.RandomData;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.WrittenColumns;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.Limits;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class StagingTest {
    private static final long WRITER_ID = 6;
    private static final Schema SCHEMA =
            Schema.builder()
                    .column("id", DataType.INT.notNull())
                    .column("region", DataType.STRING)
                    .column("hour", DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, 6))
                    .build();
    private static final JavaRowEncoder ENCODER =
            new JavaRowEncoder(SCHEMA.columns(), SCHEMA.columns());

    @Test
    void eachRowReachesItsPartitionAndBucketInOrderUnderARunningSequence() {
        Staging staging = staging(List.of("region", "hour"), Map.of("bucket.key", "id"));
        KeyEncoder bucketKey = new KeyEncoder(SCHEMA.columns(), List.of("id"));
        Random random = new Random(1);
        Map<Lane, List<List<Object>>> expected = new HashMap<>();
        Map<Lane, List<List<Object>>> sealed = new HashMap<>();
        for (int id = 0; id < 2_000; id++) {
            String region = "r".repeat(random.nextInt(2));
            Instant hour = Instant.ofEpochSecond(random.nextInt(2), 1_000 * random.nextInt(2));
            add(staging, id, region, hour);
            int bucket = bucketKey.bucket(RandomData.row(SCHEMA.types(), id, region, hour), 0, 4);
            expected.computeIfAbsent(
                            new Lane(List.of(region, hour.toString()), bucket),
                            lane -> new ArrayList<>())
                    .add(List.of(id, region, hour));
            if (random.nextInt(100) == 0 || id == 1_999) {
                for (SealedBatch batch : staging.seal()) {
                    List<List<Object>> rows =
                            sealed.computeIfAbsent(batch.lane(), lane -> new ArrayList<>());
                    rows.addAll(rows(batch));
                    assertThat(Batch.read(ByteBuffer.wrap(batch.bytes())))
                            .returns(WRITER_ID, Batch::writerId)
                            .returns((long) rows.size(), Batch::sequence);
                }
            }
        }

        assertThat(sealed).hasSize(32).isEqualTo(expected);
    }

    @Test
    void valuesThatNameOnePartitionShareOneBatch() {
        Staging staging = staging(List.of("region", "hour"), Map.of());
        RowEncoder<Integer> tooFine =
                (id, into) -> {
                    ((LongVector) into.column(0)).append(id);
                    ((BytesVector) into.column(1))
                            .append(new byte[] {(byte) (0xF8 + id)}); // Not UTF-8.
                    StructVector hour = (StructVector) into.column(2);
                    ((LongVector) hour.child(0)).append(0);
                    ((LongVector) hour.child(1)).append(id);
                    hour.finishValue();
                };
        List.of(1, 2, 3).forEach(id -> staging.add(ChangeKind.INSERT, id, tooFine));

        assertThat(staging.seal())
                .singleElement()
                .returns(3, SealedBatch::rows)
                .returns(
                        List.of(Character.toString(0xFFFD), "1970-01-01T00:00:00Z"),
                        batch -> batch.lane().partition());
    }

    @Test
    void withoutABucketKeyWholeBatchesGoToBucketsInTurn() {
        Staging staging = staging(List.of(), Map.of());
        List<SealedBatch> sealed = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            add(staging, 1, null, null);
            add(staging, 2, null, null);
            sealed.addAll(staging.seal());
        }

        assertThat(sealed)
                .extracting(batch -> batch.lane().bucket())
                .containsExactly(2, 3, 0, 1, 2);
    }

    @Test
    void aRefusedRowLeavesNoTrace() {
        Staging staging = staging(List.of("region"), Map.of());
        add(staging, 1, "", null);

        assertInvalid(() -> add(staging, null, "a", null), "'id'", "NOT NULL");
        assertInvalid(() -> add(staging, 2, null, null), "Partition column 'region' is NULL");
        assertInvalid(() -> add(staging, 2, "a", "noon"), "Column 'hour'", "does not fit");
        assertInvalid(() -> add(staging, 2), "one value for each of [id, region, hour]");
        assertInvalid(
                () -> staging.add(ChangeKind.DELETE, new Object[] {2, "a", null}, ENCODER),
                "takes only inserts");
        assertInvalid(
                () -> staging.add(ChangeKind.INSERT, 2, (id, into) -> into.column(0).appendNull()),
                "appended 0 to column 1");
        assertRefused(
                () -> add(staging, 2, "a".repeat(Limits.MAX_ROW_BYTES), null),
                ErrorCode.LIMIT_EXCEEDED,
                "16mb");
        add(staging, 3, "", null);

        assertThat(staging.isFull()).isFalse();
        assertThat(staging.seal())
                .flatExtracting(StagingTest::rows)
                .containsExactly(Arrays.asList(1, "", null), Arrays.asList(3, "", null));
    }

    @Test
    void isFullAtAMegabyteForEachBucketOrAtTheRowLimit() {
        Staging oneBucket = staging(List.of(), Map.of());
        Staging fourBuckets = staging(List.of(), Map.of("bucket.key", "id"));

        assertThat(fill(oneBucket, "x".repeat(984))).isEqualTo(1_024);
        assertThat(fill(fourBuckets, "x".repeat(984))).isEqualTo(4_096);
        assertThat(fill(fourBuckets, "")).isEqualTo(Limits.MAX_BATCH_ROWS);
    }

    private static int fill(Staging staging, String region) {
        while (!staging.isFull()) {
            add(staging, staging.size(), region, null);
        }
        return staging.seal().stream().mapToInt(SealedBatch::rows).sum();
    }

    private static void add(Staging staging, Object... values) {
        staging.add(ChangeKind.INSERT, values, ENCODER);
    }

    private static List<List<Object>> rows(SealedBatch sealed) {
        RowBatch rows =
                new BatchDecoder(SCHEMA.columns())
                        .decode(Batch.read(ByteBuffer.wrap(sealed.bytes())));
        return TableRow.from(SCHEMA.columns(), rows, 0).stream().map(TableRow::values).toList();
    }

    private static Staging staging(List<String> partitionKey, Map<String, String> options) {
        TableDefinition definition =
                new TableDefinition(SCHEMA, partitionKey, options, Optional.empty(), Map.of());
        return new Staging(
                WrittenColumns.all(new TableInfo(1, new TablePath("db", "t"), definition, 4, 0)),
                WRITER_ID,
                64 << 20);
    }
}
