package io.flusslite.client.transport;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.ClusterMessages.Leaders;
import io.flusslite.common.protocol.ClusterMessages.NodeAddress;
import io.flusslite.common.protocol.ClusterMessages.PartitionLeaders;
import io.flusslite.common.table.BucketId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Decides where a request goes, from what nodes have said and which addresses have failed. No I/O
 * or clock, and not thread-safe.
 *
 * <p>Every request has a route. One whose owner is unknown goes to any node that answers, which
 * serves it or says why not. A wrong route costs only time, as the servers refuse what is not
 * theirs.
 */
final class Routes {
    /** The tables whose leaders are remembered. The one that was used longest ago goes first. */
    static final int MAX_TABLES = 1_024;

    /**
     * If this many answers in a row are behind, the cluster has begun anew, and so have its epochs.
     */
    static final int MAX_STALE_ANSWERS = 20;

    private record Owner(int node, int epoch) {
        static final Owner UNKNOWN = new Owner(ClusterMessages.NO_NODE, Integer.MIN_VALUE);

        /** An epoch has one owner, so to hear that it has none just now is no news. */
        Owner orNewer(Owner heard) {
            boolean names = heard.node != ClusterMessages.NO_NODE;
            return heard.epoch > epoch || (heard.epoch == epoch && names) ? heard : this;
        }
    }

    private final List<ServerAddress> bootstrap;

    /** The node that last answered at a bootstrap address. */
    private final Map<ServerAddress, Integer> bootstrapNodes = new LinkedHashMap<>();

    /** Nodes that are down stay, since one of them may be the first to come back. */
    private final Map<Integer, ServerAddress> advertised = new TreeMap<>();

    /** The addresses that have not answered since they failed, the oldest failure first. */
    private final Map<ServerAddress, FlussLiteException> failures = new LinkedHashMap<>();

    private final Map<Long, Map<BucketId, Owner>> tables =
            new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
    private Owner coordinator = Owner.UNKNOWN;
    private int staleAnswers;

    Routes(List<ServerAddress> bootstrap) {
        this.bootstrap = bootstrap.stream().distinct().toList();
    }

    ServerAddress of(Target target) {
        List<ServerAddress> owners = addressesOf(ownerOf(target));
        if (owners.isEmpty()) {
            return best(addresses());
        }
        ServerAddress owner = best(owners);
        return target instanceof Target.PreferLeader && hasFailed(owner)
                ? best(addresses())
                : owner;
    }

    /** Whether a request that went to an address should go elsewhere now, without its answer. */
    boolean hasMoved(Target target, ServerAddress from) {
        if (hasFailed(from) && !hasFailed(of(target))) {
            return true;
        }
        List<ServerAddress> owners = addressesOf(ownerOf(target));
        return !(target instanceof Target.PreferLeader)
                && !owners.isEmpty()
                && !owners.contains(from);
    }

    /** Whether there are nodes to choose from, and none was asked about the target's table. */
    boolean isGuess(Target target) {
        return advertised.size() > 1
                && target.findBucket()
                        .filter(bucket -> !tables.containsKey(bucket.tableId()))
                        .isPresent();
    }

    /** Wherever a node may be found, the bootstrap addresses first. */
    List<ServerAddress> addresses() {
        Set<ServerAddress> all = new LinkedHashSet<>(bootstrap);
        advertised.keySet().forEach(node -> all.addAll(addressesOf(node)));
        return List.copyOf(all);
    }

    boolean isBootstrap(ServerAddress address) {
        return bootstrap.contains(address);
    }

    boolean hasFailed(ServerAddress address) {
        return failures.containsKey(address);
    }

    /** Whether something other than a node was found at every address. */
    boolean areAllStrangers() {
        return addresses().stream()
                .map(failures::get)
                .allMatch(failure -> failure != null && failure.code() == ErrorCode.INCOMPATIBLE);
    }

    /** What is wrong at each address that has failed. */
    String describeFailures() {
        return addresses().stream()
                .map(failures::get)
                .filter(Objects::nonNull)
                .map(Throwable::getMessage)
                .collect(Collectors.joining(" "));
    }

    void onAnswer(ServerAddress address) {
        failures.remove(address);
    }

    void onFailure(ServerAddress address, FlussLiteException failure) {
        failures.remove(address);
        failures.put(address, failure);
    }

    /** Takes in what the node at an address has said about some tables. */
    void learn(ServerAddress from, List<Long> tableIds, Leaders answer) {
        if (isBootstrap(from)) {
            bootstrapNodes.put(from, answer.self());
        }
        Map<Long, Map<BucketId, Owner>> heard = byTable(tableIds, answer);
        staleAnswers = isBehind(answer, heard) ? staleAnswers + 1 : 0;
        if (staleAnswers == MAX_STALE_ANSWERS) {
            staleAnswers = 0;
            coordinator = Owner.UNKNOWN;
            tables.clear();
        }
        boolean stale = staleAnswers > 0;
        for (NodeAddress node : answer.nodes()) {
            if (!stale || !advertised.containsKey(node.id())) {
                ServerAddress.tryParse(node.address())
                        .ifPresent(at -> advertised.put(node.id(), at));
            }
        }
        coordinator =
                coordinator.orNewer(new Owner(answer.coordinator(), answer.coordinatorEpoch()));
        heard.forEach(
                (tableId, owners) -> {
                    Map<BucketId, Owner> known =
                            tables.computeIfAbsent(tableId, id -> new HashMap<>());
                    owners.forEach((bucket, owner) -> known.merge(bucket, owner, Owner::orNewer));
                    if (!stale) {
                        known.keySet().retainAll(owners.keySet()); // The others are dropped.
                    }
                });
        while (tables.size() > Math.max(MAX_TABLES, tableIds.size())) {
            tables.remove(tables.keySet().iterator().next());
        }
        failures.keySet().retainAll(addresses());
    }

    private boolean isBehind(Leaders answer, Map<Long, Map<BucketId, Owner>> heard) {
        return answer.coordinatorEpoch() < coordinator.epoch()
                || heard.values().stream()
                        .flatMap(owners -> owners.entrySet().stream())
                        .anyMatch(
                                said -> said.getValue().epoch() < leaderOf(said.getKey()).epoch());
    }

    private static Map<Long, Map<BucketId, Owner>> byTable(List<Long> tableIds, Leaders answer) {
        Map<Long, Map<BucketId, Owner>> heard = new LinkedHashMap<>();
        tableIds.forEach(id -> heard.put(id, new HashMap<>()));
        for (PartitionLeaders partition : answer.partitions()) {
            Map<BucketId, Owner> owners =
                    heard.computeIfAbsent(partition.tableId(), id -> new HashMap<>());
            for (int i = 0; i < partition.leaders().size(); i++) {
                owners.put(
                        new BucketId(partition.tableId(), partition.partitionId(), i),
                        new Owner(partition.leaders().get(i), partition.epochs().get(i)));
            }
        }
        return heard;
    }

    private int ownerOf(Target target) {
        return target instanceof Target.Coordinator
                ? coordinator.node()
                : target.findBucket().map(this::leaderOf).orElse(Owner.UNKNOWN).node();
    }

    private Owner leaderOf(BucketId bucket) {
        return tables.getOrDefault(bucket.tableId(), Map.of()).getOrDefault(bucket, Owner.UNKNOWN);
    }

    /**
     * The address that the user gave comes first. For a lone server it is the only one: behind a
     * forwarded port, the address that it advertises may lead to some other server.
     */
    private List<ServerAddress> addressesOf(int node) {
        List<ServerAddress> addresses = new ArrayList<>();
        bootstrapNodes.forEach(
                (address, answered) -> {
                    if (answered == node) {
                        addresses.add(address);
                    }
                });
        ServerAddress own = advertised.get(node);
        if (own != null && (addresses.isEmpty() || advertised.size() > 1)) {
            addresses.add(own);
        }
        return addresses;
    }

    /** The first that has not failed, or else the one that failed longest ago. */
    private ServerAddress best(List<ServerAddress> choices) {
        for (ServerAddress choice : choices) {
            if (!hasFailed(choice)) {
                return choice;
            }
        }
        return failures.keySet().stream().filter(choices::contains).findFirst().orElseThrow();
    }
}
