package io.flusslite.bench.data;

import static io.flusslite.common.column.ChangeKind.INSERT;
import static io.flusslite.common.column.ChangeKind.UPDATE_AFTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChecksumTest {
    private final List<Row> rows = RandomRows.generate(10).rows();
    private final Checksum expected = Checksum.of(INSERT, rows);

    @Test
    void ignoresTheOrderOfRows() {
        List<Row> reversed = new ArrayList<>(rows);
        Collections.reverse(reversed);
        assertThat(Checksum.of(INSERT, reversed)).isEqualTo(expected);
    }

    @Test
    void noticesAnyFlippedBit() {
        Row row = rows.get(3);
        for (int i = 0; i < row.numbers().length * Long.SIZE; i++) {
            row.numbers()[i / Long.SIZE] ^= 1L << i;
            assertRefused(Checksum.of(INSERT, rows));
            row.numbers()[i / Long.SIZE] ^= 1L << i;
        }
        for (byte[] text : row.texts()) {
            for (int i = 0; i < text.length * Byte.SIZE; i++) {
                text[i / Byte.SIZE] ^= (byte) (1 << i % Byte.SIZE);
                assertRefused(Checksum.of(INSERT, rows));
                text[i / Byte.SIZE] ^= (byte) (1 << i % Byte.SIZE);
            }
        }
    }

    @Test
    void noticesAFieldSwappedBetweenRows() {
        byte[][] first = rows.get(0).texts();
        byte[][] second = rows.get(1).texts();
        byte[] moved = first[2];
        first[2] = second[2];
        second[2] = moved;
        assertRefused(Checksum.of(INSERT, rows));
    }

    @Test
    void noticesAnotherKindAndARowInPlaceOfAnother() {
        assertRefused(Checksum.of(UPDATE_AFTER, rows));
        assertRefused(
                Checksum.of(INSERT, rows.subList(0, 9))
                        .plus(Checksum.of(INSERT, rows.subList(0, 1))));
    }

    private void assertRefused(Checksum read) {
        assertThatThrownBy(() -> expected.verify(read)).hasMessageStartingWith("Wrong result");
    }
}
