package io.flusslite.server.kv;

import io.flusslite.common.table.KeyEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The keys in {@code [from, to)}, or from {@code from} on. */
record KeyRange(byte[] from, Optional<byte[]> to) {
    /** The keys after one that begin with any of the prefixes: in order, and without overlap. */
    static List<KeyRange> of(List<byte[]> prefixes, byte[] afterKey) {
        List<KeyRange> ranges = new ArrayList<>();
        byte[] next = Arrays.copyOf(afterKey, afterKey.length + 1); // The next possible key.
        for (byte[] prefix : prefixes.stream().sorted(Arrays::compareUnsigned).toList()) {
            byte[] from = Arrays.compareUnsigned(prefix, next) > 0 ? prefix : next;
            Optional<byte[]> to = KeyEncoder.pastPrefix(prefix);
            if (to.isEmpty()) {
                ranges.add(new KeyRange(from, to));
                break;
            }
            if (Arrays.compareUnsigned(from, to.get()) < 0) {
                ranges.add(new KeyRange(from, to));
                next = to.get();
            }
        }
        return ranges;
    }
}
