package io.flusslite.server.tiering;

import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.TierMessages.Orphan;
import io.flusslite.common.protocol.TierMessages.Sweep;
import io.flusslite.common.protocol.TierMessages.Swept;
import io.flusslite.common.table.BucketId;
import io.flusslite.server.remote.RemoteStore;
import io.flusslite.server.retention.BucketHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds remote objects that nothing names: what a crash left between an upload and its commit, or
 * between a commit and its deletions, and rows that a dead job staged.
 *
 * <p>It lists first and reads the references second, and spares whatever is younger than {@link
 * RemoteTier#orphanAge}. No upload half that old is ever committed, so an orphan stays one. Any
 * doubt about a bucket spares all its objects, and so does a key of unknown form.
 */
public final class OrphanSweep {
    static final int PAGE_OBJECTS = 1_000;

    private static final Logger LOG = LoggerFactory.getLogger(OrphanSweep.class);
    private static final int MAX_PAGES_FOR_RUN = 100;

    private final RemoteTier tier;
    private final StagedRows staged;
    private final Function<BucketId, Optional<BucketHistory>> histories;

    /** {@code histories} answers from durable metadata, and with nothing for a dropped bucket. */
    public OrphanSweep(
            RemoteTier tier,
            StagedRows staged,
            Function<BucketId, Optional<BucketHistory>> histories) {
        this.tier = tier;
        this.staged = staged;
        this.histories = histories;
    }

    /**
     * Sweeps a bounded number of pages after a cursor, and saves the cursor after each.
     *
     * @return whether it came to the end, so that the next run starts over
     */
    public boolean run(String cursor, Consumer<String> saveCursor) throws IOException {
        Optional<String> after = Optional.of(cursor);
        for (int pages = 0; pages < MAX_PAGES_FOR_RUN && after.isPresent(); pages++) {
            Swept page = page(new Sweep(after.get(), /* dryRun= */ false));
            page.orphans().forEach(orphan -> LOG.info("Deleting the orphan {}.", orphan.key()));
            after = page.continueAfterKey();
            saveCursor.accept(after.orElse(""));
        }
        return after.isEmpty();
    }

    /**
     * Looks at one page of objects. Orphans go after the delete delay, as readers may have them.
     */
    public Swept page(Sweep request) throws IOException {
        long youngFrom = tier.clock().millis() - tier.orphanAge().toMillis();
        List<RemoteStore.Listed> objects = tier.store().list(request.afterKey(), PAGE_OBJECTS);
        Map<BucketId, List<RemoteStore.Listed>> old = new LinkedHashMap<>();
        for (RemoteStore.Listed object : objects) {
            if (object.modifiedAtMillis() < youngFrom) {
                RemoteKeys.bucketOf(object.key())
                        .ifPresent(
                                bucket ->
                                        old.computeIfAbsent(bucket, b -> new ArrayList<>())
                                                .add(object));
            }
        }
        List<Orphan> orphans = new ArrayList<>();
        objects.stream()
                .filter(staged::isExpired)
                .forEach(part -> orphans.add(new Orphan(part.key(), part.bytes())));
        List<BucketFailure> spared = new ArrayList<>();
        old.forEach(
                (bucket, candidates) -> {
                    try {
                        Set<String> named = namedKeys(bucket);
                        candidates.stream()
                                .filter(object -> !named.contains(object.key()))
                                .forEach(
                                        object ->
                                                orphans.add(
                                                        new Orphan(object.key(), object.bytes())));
                    } catch (IOException | RuntimeException e) {
                        spared.add(new BucketFailure(bucket, Failure.of(e)));
                        LOG.warn(
                                "The sweep passes over bucket {}. {}",
                                bucket,
                                Failure.of(e).message());
                    }
                });
        if (!request.dryRun()) {
            tier.janitor().deleteLater(orphans.stream().map(Orphan::key).toList());
        }
        return new Swept(
                objects.size(),
                orphans,
                spared,
                objects.size() < PAGE_OBJECTS
                        ? Optional.empty()
                        : Optional.of(objects.get(objects.size() - 1).key()));
    }

    private Set<String> namedKeys(BucketId bucket) throws IOException {
        Optional<BucketHistory> history = histories.apply(bucket);
        if (history.isEmpty()) {
            return Set.of();
        }
        Set<String> keys =
                new HashSet<>(
                        new RemoteView(bucket, tier.pointers().read(bucket), null, tier).keys());
        history.get().files().forEach(file -> keys.add(file.key()));
        return keys;
    }
}
