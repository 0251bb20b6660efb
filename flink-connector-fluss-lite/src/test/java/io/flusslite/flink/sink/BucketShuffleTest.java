package io.flusslite.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.row.RowKeys;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BucketShuffleTest {
    private static final int KEYS = 12_000;

    @ParameterizedTest(name = "{0} buckets, {1} writers")
    @CsvSource({"1, 4, 4", "3, 2, 4", "4, 4, 4", "8, 2, 8", "5, 7, 11"})
    void everyWriterGetsItsShareInFewBuckets(int buckets, int writers, int pairs) {
        Schema schema =
                Schema.builder()
                        .column("v", DataType.INT)
                        .column("id", DataType.INT)
                        .primaryKey("id")
                        .build();
        TableInfo table =
                new TableInfo(
                        1,
                        new TablePath("d", "t"),
                        TableDefinition.of(schema, Map.of()),
                        buckets,
                        0);
        BucketShuffle<RowData> shuffle =
                new BucketShuffle<>(new Target<>(table, FlussLiteSerializationSchema.rowData()));
        RowKeys keys = new RowKeys(schema, schema.primaryKey());
        int[] load = new int[writers];
        Set<List<Integer>> writerAndBucket = new HashSet<>();

        for (int id = 0; id < KEYS; id++) {
            RowData row = GenericRowData.of(0, id);
            int writer = shuffle.writerOf(row, writers);
            assertThat(shuffle.writerOf(GenericRowData.of(1, id), writers)).isEqualTo(writer);
            load[writer]++;
            writerAndBucket.add(List.of(writer, keys.hashRange(row, buckets)));
        }

        assertThat(IntStream.of(load).min().orElseThrow()).isGreaterThan(KEYS / writers * 9 / 10);
        assertThat(writerAndBucket).hasSize(pairs);
    }
}
