package io.flusslite.server.kv;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.rocksdb.RocksIterator;

/**
 * One bounded step of a search for the rows that were last written by some time.
 *
 * @param oldestOtherMillis the earliest commit time of the rows that it passed over
 * @param continueAfterKey absent exactly if no row follows
 */
public record OldRows(
        List<byte[]> keys, long oldestOtherMillis, Optional<byte[]> continueAfterKey) {
    private static final int MAX_ROWS_SEEN = 65_536;
    private static final int MAX_KEYS = 8_192;
    private static final int MAX_BYTES = 4 << 20;

    /** Two numbers at their widest: the schema id and the commit time. */
    private static final int HEAD_BYTES = 2 * (1 + Long.BYTES);

    /** Searches the committed rows after a key, or from the first if that is empty. */
    public static OldRows find(KvStore store, byte[] afterKey, long writtenByMillis) {
        return store.iterateAfter(afterKey, rows -> find(rows, writtenByMillis));
    }

    private static OldRows find(RocksIterator rows, long writtenByMillis) {
        List<byte[]> keys = new ArrayList<>();
        byte[] head = new byte[HEAD_BYTES];
        long oldestOther = Long.MAX_VALUE;
        long bytes = 0;
        for (int seen = 1; rows.isValid(); seen++) {
            int length = rows.value(head);
            long written = StoredRowReader.commitTimeMillis(head);
            if (written <= writtenByMillis) {
                keys.add(rows.key());
                bytes += length;
            } else {
                oldestOther = Math.min(oldestOther, written);
            }
            if (seen == MAX_ROWS_SEEN || keys.size() == MAX_KEYS || bytes >= MAX_BYTES) {
                byte[] last = rows.key();
                rows.next();
                return new OldRows(
                        keys, oldestOther, Optional.of(last).filter(key -> rows.isValid()));
            }
            rows.next();
        }
        return new OldRows(keys, oldestOther, Optional.empty());
    }
}
