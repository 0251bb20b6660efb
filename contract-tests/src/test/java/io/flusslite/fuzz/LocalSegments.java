package io.flusslite.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchFilter;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.filter.Condition;
import io.flusslite.common.table.Compression;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.disk.Findings;
import io.flusslite.server.log.LocalLog;
import io.flusslite.server.log.LogCheck;
import io.flusslite.server.log.LogView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A log's folder, through recovery, reading and the next write. An input picks one file of a sound
 * log, goes on with its content, and before both says whether the indexes are there.
 */
final class LocalSegments implements Fuzzable {
    private static final Schema SCHEMA =
            Rows.columns(DataType.INT, DataType.BIGINT).primaryKey("c0").build();
    private static final List<Boolean> INDEXED = List.of(true, false);
    private static final int SEGMENT_BYTES = 1 << 20;

    private final BatchFilter filter =
            BatchFilter.of(Optional.of(Condition.less("c0", 0).bind(SCHEMA)));
    private final Path folder;
    private final SortedMap<String, byte[]> sound = new TreeMap<>();
    private final List<String> names;

    /** Two segments, after one that retention has taken. */
    LocalSegments(Path scratch) throws IOException {
        folder = scratch.resolve("log");
        try (LocalLog log = LocalLog.open(folder, SEGMENT_BYTES)) {
            for (int segment = 0; segment < 3; segment++) {
                log.rollIfBeginsBelow(Long.MAX_VALUE);
                log.append(batch(4), 10L * segment, segment);
                log.append(batch(segment == 1 ? 60 : 1), 10L * segment + 5, segment);
            }
            log.deleteBelow(5);
        }
        for (Path file : Disk.list(folder)) {
            sound.put(file.getFileName().toString(), Files.readAllBytes(file));
        }
        names = List.copyOf(sound.keySet());
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            byte[] content = sound.get(names.get(i));
            for (byte[] seed :
                    names.get(i).endsWith(".log")
                            ? List.of(Inputs.of(i, content))
                            : JsonInput.seeds(i, Checksums.unseal(content))) {
                seeds.add(Inputs.of(0, seed));
                seeds.add(Inputs.of(1, seed));
            }
        }
        return seeds;
    }

    @Override
    public void decode(ByteBuffer input) throws IOException {
        boolean indexed = Inputs.pick(input, INDEXED);
        String changed = Inputs.pick(input, names);
        byte[] content =
                changed.endsWith(".log")
                        ? Checksums.repairLog(Inputs.rest(input))
                        : Checksums.seal(
                                JsonInput.take(input, Checksums.unseal(sound.get(changed))));
        for (Path file : Disk.list(folder)) {
            Files.delete(file);
        }
        for (String name : names) {
            if (indexed || name.equals(changed) || !name.endsWith(".index")) {
                Files.write(folder.resolve(name), name.equals(changed) ? content : sound.get(name));
            }
        }

        try (LocalLog log = LocalLog.open(folder, SEGMENT_BYTES)) {
            try {
                use(log);
            } catch (FlussLiteException e) {
                if (indexed || changed.endsWith(".index")) {
                    throw e; // What an index covers is checked only when it is read.
                }
                throw new AssertionError("Recovery read the whole log, and a reader cannot.", e);
            }
        }
    }

    private void use(LocalLog log) throws IOException {
        LogCheck.run(log.view(), new Findings());
        log.append(batch(1), 0, 9);
        LogView view = log.view();
        assertThat(view.endOffset()).isGreaterThan(view.startOffset());
        for (long next = view.startOffset(); next < view.endOffset(); ) {
            Batch batch = Batch.read(view.read(next, LogView.ReadLimit.about(1)).get(0));
            assertThat(next)
                    .as("an offset, in the batch read for it")
                    .isBetween(batch.baseOffset(), batch.endOffset() - 1);
            next = batch.endOffset();
        }
        view.read(
                        view.startOffset(),
                        new LogView.ReadLimit(
                                Optional.of(Set.of(1)), filter, SEGMENT_BYTES, SEGMENT_BYTES))
                .forEach(Batch::read);
        assertThat(view.offsetAt(17)).isBetween(view.startOffset(), view.endOffset());
        view.bytesBetween(view.startOffset() + 1, view.endOffset());
    }

    private static Batch batch(int rows) {
        return Batch.read(ByteBuffer.wrap(Rows.batch(SCHEMA, rows, rows, Compression.NONE)));
    }
}
