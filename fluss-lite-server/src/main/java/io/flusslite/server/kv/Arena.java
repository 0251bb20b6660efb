package io.flusslite.server.kv;

import static io.flusslite.server.kv.PagePool.PAGE_BYTES;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Pages that read as one array of 8-byte words. Many threads may read it, while none writes. */
final class Arena {
    private static final int PAGE_WORDS = PAGE_BYTES / Long.BYTES;
    private static final int PAGE_SHIFT = Integer.numberOfTrailingZeros(PAGE_WORDS);
    private static final byte[] ZEROS = new byte[PAGE_BYTES];

    private final PagePool pool;
    private ByteBuffer[] pages = new ByteBuffer[1];
    private int pageCount;

    Arena(PagePool pool) {
        this.pool = pool;
    }

    static int wordsFor(int bytes) {
        return (bytes + Long.BYTES - 1) >>> 3;
    }

    long bytes() {
        return (long) pageCount * PAGE_BYTES;
    }

    /** The words that this adds may hold anything. */
    void growTo(int words) {
        while (pageCount * PAGE_WORDS < words) {
            if (pageCount == pages.length) {
                pages = Arrays.copyOf(pages, 2 * pageCount);
            }
            pages[pageCount] = pool.take();
            pageCount++;
        }
    }

    void fillWithZeros() {
        for (int page = 0; page < pageCount; page++) {
            pages[page].put(0, ZEROS);
        }
    }

    long get(int word) {
        return pages[word >>> PAGE_SHIFT].getLong(offset(word));
    }

    void set(int word, long value) {
        pages[word >>> PAGE_SHIFT].putLong(offset(word), value);
    }

    byte[] read(int word, int length) {
        byte[] bytes = new byte[length];
        int page = word >>> PAGE_SHIFT;
        for (int done = 0, at = offset(word); done < length; page++, at = 0) {
            int part = Math.min(length - done, PAGE_BYTES - at);
            pages[page].get(at, bytes, done, part);
            done += part;
        }
        return bytes;
    }

    void write(int word, byte[] bytes, int from, int length) {
        int page = word >>> PAGE_SHIFT;
        for (int done = 0, at = offset(word); done < length; page++, at = 0) {
            int part = Math.min(length - done, PAGE_BYTES - at);
            pages[page].put(at, bytes, from + done, part);
            done += part;
        }
    }

    /** The first words, page by page. It grows to hold them. */
    List<ByteBuffer> views(int words) {
        growTo(words);
        List<ByteBuffer> views = new ArrayList<>();
        for (int word = 0; word < words; word += PAGE_WORDS) {
            views.add(
                    pages[word >>> PAGE_SHIFT].slice(
                            0, Math.min(PAGE_WORDS, words - word) * Long.BYTES));
        }
        return views;
    }

    /** Gives its pages back, and is empty. */
    void release() {
        for (int page = 0; page < pageCount; page++) {
            pool.giveBack(pages[page]);
        }
        pages = new ByteBuffer[1];
        pageCount = 0;
    }

    private static int offset(int word) {
        return (word & (PAGE_WORDS - 1)) * Long.BYTES;
    }
}
