package io.flusslite.server.replication;

import java.util.List;
import java.util.Optional;

/** Builds the tests' values from short text. */
public final class Notation {
    public static final InSyncRules MAJORITY = new InSyncRules(Optional.empty(), 1_000);

    private Notation() {}

    /** {@code 1@0 2@8 end=12}: each epoch with its first offset. */
    public static Epochs log(String text) {
        List<String> words = words(text);
        List<Epochs.Start> starts =
                words.subList(0, words.size() - 1).stream()
                        .map(Notation::end)
                        .map(at -> new Epochs.Start(at.epoch(), at.offset()))
                        .toList();
        return new Epochs(
                starts, Long.parseLong(words.get(words.size() - 1).substring("end=".length())));
    }

    /** {@code 2@12}. */
    public static LogEnd end(String text) {
        String[] parts = text.split("@", -1);
        return new LogEnd(Integer.parseInt(parts[0]), Long.parseLong(parts[1]));
    }

    /** {@code 2#3} is the third run of node 2, and {@code 2} its first. */
    public static Member member(String text) {
        String[] parts = text.split("#", -1);
        return new Member(
                Integer.parseInt(parts[0]), parts.length == 1 ? 1 : Long.parseLong(parts[1]));
    }

    public static List<Member> members(String text) {
        return words(text).stream().map(Notation::member).toList();
    }

    public static List<Integer> ids(String text) {
        return words(text).stream().map(Integer::valueOf).toList();
    }

    /** In epoch 5, and led by the first member. */
    public static Assignment assignment(String replicas, String inSync) {
        return new Assignment(
                ids(replicas), Optional.of(members(inSync).get(0)), 5, members(inSync));
    }

    /**
     * Runs, each with any of {@code :down}, {@code :leaving}, {@code :decommissioned} and {@code
     * :clean}. Without the last, a node is whole only for its present run.
     */
    public static Nodes nodes(String text) {
        return new Nodes(
                words(text).stream()
                        .map(
                                word -> {
                                    Member run = member(word.split(":", -1)[0]);
                                    return new NodeState(
                                            run,
                                            "",
                                            word.contains(":clean") ? 1 : run.start(),
                                            !word.contains(":down"),
                                            word.contains(":leaving"),
                                            word.contains(":decommissioned"),
                                            0);
                                })
                        .toList());
    }

    public static List<String> words(String text) {
        return List.of(text.trim().split(" +", -1));
    }
}
