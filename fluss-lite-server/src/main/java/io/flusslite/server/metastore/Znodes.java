package io.flusslite.server.metastore;

import io.flusslite.common.error.FlussLiteException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;

/** Reads and writes below the root. Each call is one attempt; see {@link Connection#call}. */
final class Znodes {
    /** Keeps a transaction of small records well below ZooKeeper's 1 MB. */
    static final int MAX_STEPS = 1_000;

    private static final int MAX_RACES = 8;
    private static final int A_PARENT = -1;
    private static final Set<KeeperException.Code> REFUSALS =
            Set.of(
                    KeeperException.Code.BADVERSION,
                    KeeperException.Code.NONODE,
                    KeeperException.Code.NODEEXISTS,
                    KeeperException.Code.NOTEMPTY);

    private final Connection connection;

    Znodes(Connection connection) {
        this.connection = connection;
    }

    Optional<Znode> find(String path) {
        return readAll(List.of(path)).stream().findFirst();
    }

    /** Those that exist, in order. All requests are sent before the first answer is awaited. */
    List<Znode> readAll(Collection<String> paths) {
        return gather(
                paths,
                (session, path, answer) ->
                        session.getData(
                                absolute(path),
                                false,
                                (code, at, context, data, stat) ->
                                        settle(
                                                answer,
                                                code,
                                                () ->
                                                        List.of(
                                                                new Znode(
                                                                        path,
                                                                        data == null
                                                                                ? new byte[0]
                                                                                : data,
                                                                        stat))),
                                null));
    }

    /** The paths of the children of these znodes, each one's sorted. */
    List<String> children(Collection<String> paths) {
        return gather(
                paths,
                (session, path, answer) ->
                        session.getChildren(
                                absolute(path),
                                false,
                                (code, at, context, names) ->
                                        settle(
                                                answer,
                                                code,
                                                () ->
                                                        names.stream()
                                                                .sorted()
                                                                .map(name -> path + "/" + name)
                                                                .toList()),
                                null));
    }

    /** The paths that lie exactly so many levels below a znode. */
    List<String> below(String path, int levels) {
        return children(levels == 1 ? List.of(path) : below(path, levels - 1));
    }

    /** The paths of all that lies below a znode, parents first. */
    List<String> descendants(String path) {
        List<String> all = new ArrayList<>();
        for (List<String> level = children(List.of(path));
                !level.isEmpty();
                level = children(level)) {
            all.addAll(level);
        }
        return all;
    }

    /**
     * Makes the root and all below it for this session's logins alone. A level is listed only when
     * its parents are locked, so nobody can slip a znode in behind. Nothing notes that it was done:
     * each start looks at every znode, and so completes what a crash cut short.
     */
    void lockAll() {
        if (find("").isEmpty()) {
            transact(List.of(new Step.Put("", new byte[0])));
        }
        lock(List.of(""));
        Set<ACL> wanted =
                Set.copyOf(connection.call(session -> session.getACL(absolute(""), new Stat())));
        for (List<String> level = children(List.of(""));
                !level.isEmpty();
                level = children(level)) {
            lock(
                    gather(
                            level,
                            (session, path, answer) ->
                                    session.getACL(
                                            absolute(path),
                                            new Stat(),
                                            (code, at, context, acl, stat) ->
                                                    settle(
                                                            answer,
                                                            code,
                                                            () ->
                                                                    wanted.equals(Set.copyOf(acl))
                                                                            ? List.of()
                                                                            : List.of(path)),
                                            null)));
        }
    }

    private void lock(List<String> paths) {
        gather(
                paths,
                (session, path, answer) ->
                        session.setACL(
                                absolute(path),
                                connection.acl(),
                                Step.ANY_VERSION,
                                (code, at, context, stat) -> settle(answer, code, List::of),
                                null));
    }

    /** Does all the steps or none, and returns the index of the one that ZooKeeper refused. */
    OptionalInt transact(List<Step> steps) {
        return connection.call(
                session -> {
                    for (int race = 0; race < MAX_RACES; race++) {
                        OptionalInt refused = attempt(session, steps);
                        if (!refused.equals(OptionalInt.of(A_PARENT))) {
                            return refused;
                        }
                    }
                    throw new KeeperException.NodeExistsException();
                });
    }

    /** Completes when ZooKeeper has either done it or refused. Never blocks. */
    CompletableFuture<?> replace(String path, int version, Record value) {
        CompletableFuture<List<String>> answer = new CompletableFuture<>();
        try {
            connection.call(
                    session -> {
                        session.setData(
                                absolute(path),
                                Znode.encode(path, value),
                                version,
                                (code, at, context, stat) -> settle(answer, code, List::of),
                                null);
                        return answer;
                    });
        } catch (FlussLiteException e) {
            answer.completeExceptionally(e);
        }
        return answer;
    }

    String absolute(String path) {
        return connection.root() + path;
    }

    String relative(String path) {
        return path.substring(connection.root().length());
    }

    private interface Request<T> {
        void send(ZooKeeper session, String path, CompletableFuture<List<T>> answer);
    }

    /** ZooKeeper's client answers every request, if only with the loss of its connection. */
    private <T> List<T> gather(Collection<String> paths, Request<T> request) {
        return connection.call(
                session -> {
                    List<CompletableFuture<List<T>>> answers = new ArrayList<>();
                    for (String path : paths) {
                        answers.add(new CompletableFuture<>());
                        request.send(session, path, answers.get(answers.size() - 1));
                    }
                    List<T> all = new ArrayList<>();
                    for (CompletableFuture<List<T>> answer : answers) {
                        all.addAll(answer.get());
                    }
                    return all;
                });
    }

    private static <T> void settle(
            CompletableFuture<List<T>> answer, int number, Supplier<List<T>> found) {
        KeeperException.Code code = KeeperException.Code.get(number);
        if (code == KeeperException.Code.OK) {
            answer.complete(found.get());
        } else if (REFUSALS.contains(code)) {
            answer.complete(List.of());
        } else {
            answer.completeExceptionally(KeeperException.create(code));
        }
    }

    private OptionalInt attempt(ZooKeeper session, List<Step> steps)
            throws KeeperException, InterruptedException {
        List<Op> operations = new ArrayList<>();
        List<Integer> stepOfOperation = new ArrayList<>();
        Set<String> present = new HashSet<>(Set.of(""));
        for (int i = 0; i < steps.size(); i++) {
            Op operation = operation(session, steps.get(i));
            if (operation.getType() == ZooDefs.OpCode.create) {
                addParents(session, operation.getPath(), present, operations);
                present.add(operation.getPath());
                stepOfOperation.addAll(
                        Collections.nCopies(operations.size() - stepOfOperation.size(), A_PARENT));
            }
            operations.add(operation);
            stepOfOperation.add(i);
        }
        try {
            session.multi(operations);
            return OptionalInt.empty();
        } catch (KeeperException e) {
            List<OpResult> results = e.getResults();
            if (results == null || !REFUSALS.contains(e.code())) {
                throw e;
            }
            return IntStream.range(0, results.size())
                    .filter(i -> ((OpResult.ErrorResult) results.get(i)).getErr() != 0)
                    .map(stepOfOperation::get)
                    .findFirst();
        }
    }

    private void addParents(
            ZooKeeper session, String path, Set<String> present, List<Op> operations)
            throws KeeperException, InterruptedException {
        String parent = path.substring(0, path.lastIndexOf('/'));
        if (present.add(parent) && session.exists(parent, false) == null) {
            addParents(session, parent, present, operations);
            operations.add(create(parent, new byte[0], CreateMode.PERSISTENT));
        }
    }

    private Op operation(ZooKeeper session, Step step)
            throws KeeperException, InterruptedException {
        String path = absolute(step.path());
        if (step instanceof Step.Check check) {
            return Op.check(path, check.version());
        } else if (step instanceof Step.Create create) {
            return create(path, Znode.encode(path, create.value()), CreateMode.PERSISTENT);
        } else if (step instanceof Step.Replace replace) {
            return Op.setData(path, Znode.encode(path, replace.value()), replace.version());
        } else if (step instanceof Step.Put put) {
            return session.exists(path, false) == null
                    ? create(path, put.data(), CreateMode.PERSISTENT)
                    : Op.setData(path, put.data(), Step.ANY_VERSION);
        } else if (step instanceof Step.Delete delete) {
            return Op.delete(path, delete.version());
        }
        return create(path, new byte[0], CreateMode.EPHEMERAL);
    }

    private Op create(String path, byte[] data, CreateMode mode) {
        return Op.create(path, data, connection.acl(), mode);
    }
}
