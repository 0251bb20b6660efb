package io.flusslite.server.kv;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StoredRowTest {
    private static final DataType POINT =
            DataType.row(
                    List.of(
                            new DataType.Field("x", DataType.INT),
                            new DataType.Field("tags", DataType.array(DataType.STRING))));
    private static final Schema SCHEMA =
            Schema.builder()
                    .column("n", DataType.BIGINT)
                    .column("points", DataType.map(DataType.STRING, POINT))
                    .column("at", DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, 9))
                    .column("s", DataType.STRING)
                    .build();

    private static final List<List<Object>> ROWS =
            List.of(
                    List.of(
                            Long.MIN_VALUE,
                            Map.of("a", List.of(-1, Arrays.asList("p", null, ""))),
                            Instant.ofEpochSecond(-1, 999_999_999),
                            "é"),
                    List.of(Long.MAX_VALUE, Map.of(), Instant.EPOCH, ""),
                    Arrays.asList(0L, Collections.singletonMap("b", null), null, "z".repeat(300)),
                    Arrays.asList(null, null, null, null));

    @Test
    void everySubsetOfColumnsReadsBack() {
        List<byte[]> stored = ROWS.stream().map(StoredRowTest::store).toList();
        for (long subset = 0; subset < 1 << SCHEMA.columns().size(); subset++) {
            List<Integer> ids = BitSet.valueOf(new long[] {subset}).stream().boxed().toList();
            StoredRowReader reader = new StoredRowReader(TableDefinition.of(SCHEMA, Map.of()), ids);
            stored.forEach(row -> reader.append(row, ChangeKind.INSERT));

            for (int row = 0; row < ROWS.size(); row++) {
                assertThat(JavaValues.row(reader.batch(), Column.types(reader.columns()), row))
                        .isEqualTo(ids.stream().map(ROWS.get(row)::get).toList());
            }
        }
    }

    @Test
    void theStoredFormIsFixed() {
        assertThat(HexFormat.of().formatHex(store(Arrays.asList(-200L, null, null, "hi"))))
                .isEqualTo("01" + "020e" + "038f01" + "00" + "00" + "02046869");
    }

    private static byte[] store(List<Object> values) {
        RowBatch batch = new RowBatch(SCHEMA.types());
        for (int i = 0; i < values.size(); i++) {
            JavaValues.append(batch.column(i), SCHEMA.types().get(i), values.get(i));
        }
        BytesVector stored = new BytesVector();
        new StoredRowWriter(SCHEMA.id()).write(batch, 0, 7, stored);
        return stored.get(0);
    }
}
