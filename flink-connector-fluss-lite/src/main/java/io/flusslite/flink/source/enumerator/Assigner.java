package io.flusslite.flink.source.enumerator;

import io.flusslite.common.table.BucketId;
import io.flusslite.flink.source.state.Split;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Gives each split to the reader that has fewest. A split waits for that reader to register, since
 * the first reader to come would otherwise get them all.
 *
 * <p>Who has what is learnt from the readers after each restore, and serves only to spread splits.
 */
final class Assigner {
    private final boolean bounded;
    private final int[] loads;
    private final Map<BucketId, Integer> owners = new HashMap<>();
    private final Map<BucketId, Split> waiting = new LinkedHashMap<>();

    /** Readers that have registered and not yet heard what they are to read. */
    private final Set<Integer> newcomers = new TreeSet<>();

    private boolean changed;

    Assigner(Scan scan, int parallelism) {
        bounded = scan.bounded();
        loads = new int[parallelism];
    }

    List<Split> unassigned() {
        return List.copyOf(waiting.values());
    }

    int unassignedCount() {
        return waiting.size();
    }

    /** Adds a split to assign. One that comes back goes to the same reader again. */
    void add(Split split) {
        waiting.put(split.bucket(), split);
        changed = true;
    }

    void onReaderAdded(int subtask) {
        newcomers.add(subtask);
        changed = true;
    }

    void setOwner(BucketId bucket, int subtask) {
        Integer previous = owners.put(bucket, subtask);
        if (previous != null) {
            loads[previous]--;
        }
        loads[subtask]++;
    }

    void remove(BucketId bucket) {
        waiting.remove(bucket);
        Integer owner = owners.remove(bucket);
        if (owner != null) {
            loads[owner]--;
        }
    }

    /** Hands out what waits for these readers. Right only when every split is planned and held. */
    List<Effect> assign(Set<Integer> registered) {
        if (!changed) {
            return List.of();
        }
        changed = false;
        Map<Integer, List<Split>> assigned = new TreeMap<>();
        for (Split split : unassigned()) {
            int owner = ownerOf(split.bucket());
            if (registered.contains(owner)) {
                assigned.computeIfAbsent(owner, subtask -> new ArrayList<>()).add(split);
                waiting.remove(split.bucket());
            }
        }
        List<Effect> effects = new ArrayList<>();
        assigned.forEach((subtask, splits) -> effects.add(new Effect.Assign(subtask, splits)));
        for (int subtask : newcomers) {
            if (registered.contains(subtask) && bounded) {
                effects.add(new Effect.NoMoreSplits(subtask));
            } else if (registered.contains(subtask) && loads[subtask] == 0) {
                effects.add(new Effect.NothingToRead(subtask));
            }
        }
        newcomers.clear();
        return effects;
    }

    private int ownerOf(BucketId bucket) {
        Integer owner = owners.get(bucket);
        if (owner != null) {
            return owner;
        }
        int leastLoaded = 0;
        for (int subtask = 1; subtask < loads.length; subtask++) {
            if (loads[subtask] < loads[leastLoaded]) {
                leastLoaded = subtask;
            }
        }
        setOwner(bucket, leastLoaded);
        return leastLoaded;
    }
}
