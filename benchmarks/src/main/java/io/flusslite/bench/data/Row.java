package io.flusslite.bench.data;

/** One row, in the order of its {@link Layout}, with its texts in UTF-8. */
public record Row(long[] numbers, byte[][] texts) {
    /** This row's values under another row's key. */
    Row withKeyOf(Row other, int keyColumns) {
        long[] rekeyed = numbers.clone();
        System.arraycopy(other.numbers, 0, rekeyed, 0, keyColumns);
        return new Row(rekeyed, texts);
    }

    /** This row under a key that it has in no other pass. */
    public Row inPass(int pass) {
        long[] rekeyed = numbers.clone();
        rekeyed[0] += (long) pass << Integer.SIZE;
        return new Row(rekeyed, texts);
    }
}
