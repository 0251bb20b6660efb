package io.flusslite.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.manifest.RemoteSegment;
import io.flusslite.common.segment.LogSlice;
import io.flusslite.common.segment.RemoteFiles;
import io.flusslite.common.segment.RemoteLogReader;
import io.flusslite.common.segment.SegmentDirectory;
import io.flusslite.common.segment.Stripe;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A remote segment of two stripes. An input picks what the reader asks for and one of the two
 * objects, and goes on with its content.
 */
final class RemoteSegments implements Fuzzable {
    private static final Schema SCHEMA =
            Rows.columns(DataType.INT, DataType.BIGINT).primaryKey("c0").build();
    private static final List<Boolean> CHANGES_DATA = List.of(true, false);

    private record Request(Optional<Set<Integer>> columnIds, BatchFilter filter) {}

    /** Like the real stores, it makes room for a range before it finds whether that exists. */
    private record Store(byte[] data, byte[] directory) implements RemoteFiles {
        @Override
        public byte[] read(String key) {
            return directory;
        }

        @Override
        public byte[] read(String key, long position, int length) throws IOException {
            assertThat(position).isNotNegative();
            assertThat(length).isPositive();
            byte[] range = new byte[length];
            if (position + length > data.length) {
                throw new EOFException(key);
            }
            System.arraycopy(data, (int) position, range, 0, length);
            return range;
        }

        @Override
        public URI locate(String key) {
            return URI.create("memory:/" + key);
        }
    }

    private final List<Request> requests = new ArrayList<>();
    private final List<Stripe> stripes = new ArrayList<>();
    private final Store sound;
    private final List<RemoteSegment> segment;

    RemoteSegments() {
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        long end = 0;
        for (List<Integer> sizes : List.of(List.of(4, 60), List.of(1))) {
            List<Batch> batches = new ArrayList<>();
            for (int rows : sizes) {
                Batch batch =
                        Batch.read(
                                ByteBuffer.wrap(Rows.batch(SCHEMA, rows, rows, Compression.NONE)));
                batch.stamp(end, end, 1);
                batches.add(batch);
                end += rows;
            }
            Stripe.Encoded encoded = Stripe.encode(batches);
            stripes.add(encoded.stripe());
            data.writeBytes(encoded.bytes());
        }
        sound = new Store(data.toByteArray(), new SegmentDirectory(stripes).encode());
        segment = List.of(RemoteSegment.whole("s", 0, end, end, data.size()));
        for (BatchFilter filter :
                List.of(
                        BatchFilter.NONE,
                        BatchFilter.of(Optional.of(Condition.less("c0", 0).bind(SCHEMA))))) {
            requests.add(new Request(Optional.empty(), filter));
            requests.add(new Request(Optional.of(Set.of(1)), filter));
        }
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (int i = 0; i < requests.size(); i++) {
            seeds.add(Inputs.of(i, Inputs.of(0, sound.data())));
            for (byte[] seed : JsonInput.seeds(1, Checksums.unseal(sound.directory()))) {
                seeds.add(Inputs.of(i, seed));
            }
        }
        return seeds;
    }

    @Override
    public void decode(ByteBuffer input) throws IOException {
        Request request = Inputs.pick(input, requests);
        RemoteLogReader reader =
                new RemoteLogReader(
                        Inputs.pick(input, CHANGES_DATA)
                                ? new Store(repair(Inputs.rest(input)), sound.directory())
                                : new Store(
                                        sound.data(),
                                        Checksums.seal(
                                                JsonInput.take(
                                                        input,
                                                        Checksums.unseal(sound.directory())))));
        long end = segment.get(0).endOffset();
        for (long next = 0; next < end; ) {
            LogSlice slice =
                    reader.read("p", segment, next, request.columnIds(), request.filter(), 1);
            assertThat(slice.endOffset()).isBetween(next + 1, end);
            slice.cutAt();
            slice.batches().forEach(Batch::read);
            next = slice.endOffset();
        }
        reader.offsetAt("p", segment, 2)
                .ifPresent(offset -> assertThat(offset).isBetween(0L, end - 1));
    }

    private byte[] repair(byte[] data) {
        int start = 0;
        for (Stripe stripe : stripes) {
            int headersEnd = start + stripe.headerBytes();
            int end = headersEnd;
            Map<Integer, Long> next = new HashMap<>();
            for (Stripe.Run run : stripe.runs()) {
                next.put(run.columnId(), (long) end);
                end += run.bytes();
            }
            for (int at = start; at < headersEnd; ) {
                int header =
                        Checksums.repairHeader(
                                data,
                                at,
                                (id, length) -> next.merge(id, (long) length, Long::sum) - length);
                at += Math.max(header, Batch.FIXED_BYTES);
            }
            start = end;
        }
        return data;
    }
}
