package io.flusslite.bench.data;

import io.flusslite.bench.data.Layout.NumberColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Ten columns of which more than half the bytes are random text, which compresses poorly. */
public final class RandomRows {
    public static final String NAME = "random";

    private static final String LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789";
    private static final long FIRST_MILLIS = 1_700_000_000_000L;
    private static final Layout LAYOUT =
            new Layout(
                    List.of(
                            new NumberColumn("id", NumberType.BIGINT),
                            new NumberColumn("account", NumberType.BIGINT),
                            new NumberColumn("item", NumberType.INT),
                            new NumberColumn("quantity", NumberType.INT),
                            new NumberColumn("score", NumberType.DOUBLE),
                            new NumberColumn("price", NumberType.DECIMAL),
                            new NumberColumn("seen_at", NumberType.TIMESTAMP)),
                    List.of("text8", "text24", "text60"),
                    1);

    private RandomRows() {}

    public static DataSet generate(int count) {
        SplittableRandom random = new SplittableRandom(1);
        List<Row> rows = new ArrayList<>(count);
        for (int id = 0; id < count; id++) {
            long[] numbers = {
                id,
                random.nextLong(),
                random.nextInt(),
                random.nextInt(1_000),
                Double.doubleToLongBits(random.nextDouble()),
                random.nextLong(1_000_000_000L),
                FIRST_MILLIS + 10L * id + random.nextInt(10)
            };
            byte[][] texts = {text(random, 8), text(random, 24), text(random, 60)};
            rows.add(new Row(numbers, texts));
        }
        return new DataSet(NAME, LAYOUT, rows);
    }

    private static byte[] text(SplittableRandom random, int length) {
        byte[] text = new byte[length];
        for (int i = 0; i < length; i++) {
            text[i] = (byte) LETTERS.charAt(random.nextInt(LETTERS.length()));
        }
        return text;
    }
}
