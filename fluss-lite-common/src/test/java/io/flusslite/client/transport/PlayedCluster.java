package io.flusslite.client.transport;

import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.column.ByteSink;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages.Tables;
import io.flusslite.common.protocol.ClusterMessages;
import io.flusslite.common.protocol.ClusterMessages.Leaders;
import io.flusslite.common.protocol.ClusterMessages.NodeAddress;
import io.flusslite.common.protocol.ClusterMessages.PartitionLeaders;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketBytes;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.DataMessages.BucketOffset;
import io.flusslite.common.protocol.DataMessages.FetchedBucket;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.TierMessages;
import io.flusslite.common.protocol.Wire;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/**
 * Three nodes on loopback that share the logs of one table, and whose roles the test sets. At first
 * node i leads bucket i, and node 0 is the coordinator.
 */
final class PlayedCluster implements AutoCloseable {
    static final int SIZE = 3;
    static final TableInfo TABLE =
            new TableInfo(
                    7,
                    new TablePath("db", "t"),
                    TableDefinition.of(
                            Schema.builder().column("n", DataType.BIGINT).build(),
                            Map.of("bucket.key", "n")),
                    SIZE,
                    0);

    /** Who has which role, as some node believes. One epoch counts all changes. */
    private record View(int coordinator, List<Integer> leaders, int epoch) {}

    /** A bucket's batches, and how far each writer has got. */
    private record Log(List<Batch> batches, Map<Long, Long> sequences) {
        long end() {
            return batches.isEmpty() ? 0 : batches.get(batches.size() - 1).endOffset();
        }
    }

    private final List<Node> nodes = new ArrayList<>();
    private final List<Log> logs = new ArrayList<>();
    private final Map<Integer, Failure> refusals = new HashMap<>();
    private final Map<Integer, Integer> requestCounts = new HashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private View view = new View(0, List.of(0, 1, 2), 1);

    PlayedCluster() throws IOException {
        for (int id = 0; id < SIZE; id++) {
            nodes.add(new Node(id));
            logs.add(new Log(new ArrayList<>(), new HashMap<>()));
        }
        nodes.forEach(node -> inBackground(node::acceptAll));
    }

    ServerAddress address(int node) {
        ServerSocket listener = nodes.get(node).listener;
        return new ServerAddress(
                listener.getInetAddress().getHostAddress(), listener.getLocalPort());
    }

    synchronized void elect(int coordinator, Integer... leaders) {
        view = new View(coordinator, List.of(leaders), view.epoch() + 1);
        notifyAll();
    }

    /** The node takes connections and requests, and answers none. */
    synchronized void silence(int node) {
        nodes.get(node).silent = true;
    }

    /** The node hears of no more elections. */
    synchronized void cutOff(int node) {
        nodes.get(node).lastView = view;
    }

    synchronized void kill(int node) throws IOException {
        nodes.get(node).listener.close();
        for (Socket socket : nodes.get(node).sockets) {
            socket.close();
        }
    }

    synchronized void refuseWrites(int bucket, Failure failure) {
        refusals.put(bucket, failure);
    }

    synchronized int requests(Api<?, ?> api) {
        return requestCounts.getOrDefault(api.id(), 0);
    }

    synchronized long rows(int bucket) {
        return logs.get(bucket).end();
    }

    @Override
    public void close() throws IOException {
        for (int node = 0; node < SIZE; node++) {
            kill(node);
        }
        threads.shutdownNow();
    }

    /** A task ends by throwing, when its socket is closed. */
    private void inBackground(Callable<?> task) {
        threads.execute(new FutureTask<>(task));
    }

    private final class Node {
        final int id;
        final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        final List<Socket> sockets = new ArrayList<>();
        volatile boolean silent;
        View lastView;

        Node(int id) throws IOException {
            this.id = id;
        }

        Void acceptAll() throws IOException {
            while (true) {
                Socket socket = listener.accept();
                synchronized (PlayedCluster.this) {
                    sockets.add(socket);
                    if (listener.isClosed()) {
                        socket.close();
                    }
                }
                inBackground(() -> serve(socket));
            }
        }

        Void serve(Socket socket) throws IOException {
            socket.setTcpNoDelay(true);
            InputStream in = socket.getInputStream();
            in.readNBytes(Wire.GREETING_BYTES);
            write(socket, Wire.greeting());
            while (true) {
                Wire wire = Wire.readPrefix(ByteBuffer.wrap(in.readNBytes(Wire.PREFIX_BYTES)));
                byte[] message = in.readNBytes(wire.messageBytes());
                byte[] payload = in.readNBytes(wire.payloadBytes());
                inBackground(() -> reply(socket, wire, answer(wire.code(), message, payload)));
            }
        }

        Void reply(Socket socket, Wire request, Reply<?> reply) throws IOException {
            byte[] json = Json.write(reply.message());
            int status = reply.message() instanceof Failure ? Wire.FAILED : Wire.OK;
            Wire wire = new Wire(request.requestId(), status, json.length, reply.payload().length);
            write(socket, wire.prefix(), json, reply.payload());
            return null;
        }

        synchronized void write(Socket socket, byte[]... pieces) throws IOException {
            if (!silent) {
                for (byte[] piece : pieces) {
                    socket.getOutputStream().write(piece);
                }
            }
        }

        Reply<?> answer(int api, byte[] message, byte[] payload) throws InterruptedException {
            synchronized (PlayedCluster.this) {
                requestCounts.merge(api, 1, Integer::sum);
                if (api == Api.FETCH.id()) {
                    return fetch(Json.read(message, DataMessages.Fetch.class, "A fetch"));
                }
                Object answer;
                if (api == Api.FIND_LEADERS.id()) {
                    answer =
                            leaders(
                                    Json.read(
                                            message,
                                            ClusterMessages.FindLeaders.class,
                                            "A question"));
                } else if (api == Api.WRITE.id()) {
                    answer =
                            append(
                                    Json.read(message, DataMessages.Write.class, "A write"),
                                    payload);
                } else if (api == Api.LIST_OFFSETS.id()) {
                    answer = offsets(Json.read(message, DataMessages.ListOffsets.class, "A query"));
                } else if (api == Api.TAKE_SNAPSHOTS.id()) {
                    answer = new TierMessages.SnapshotsTaken(true);
                } else {
                    answer =
                            view().coordinator() == id
                                    ? new Tables(List.of("at node " + id))
                                    : new Failure(
                                            ErrorCode.NOT_COORDINATOR, "Not the coordinator.");
                }
                return new Reply<>(answer, new byte[0]);
            }
        }

        Leaders leaders(ClusterMessages.FindLeaders question) {
            List<Integer> epochs = Collections.nCopies(SIZE, view().epoch());
            return new Leaders(
                    id,
                    nodes.stream()
                            .map(node -> new NodeAddress(node.id, address(node.id).toString()))
                            .toList(),
                    view().coordinator(),
                    view().epoch(),
                    question.tableIds().stream()
                            .map(table -> new PartitionLeaders(table, 0, view().leaders(), epochs))
                            .toList());
        }

        DataMessages.Written append(DataMessages.Write write, byte[] payload) {
            List<BucketFailure> failures = new ArrayList<>();
            int position = 0;
            for (BucketBytes share : write.buckets()) {
                int bucket = share.bucket().bucket();
                byte[] bytes = Arrays.copyOfRange(payload, position, position + share.bytes());
                position += share.bytes();
                if (!leads(share.bucket(), failures)) {
                    continue;
                }
                if (refusals.containsKey(bucket)) {
                    failures.add(new BucketFailure(share.bucket(), refusals.get(bucket)));
                    continue;
                }
                Log log = logs.get(bucket);
                for (Batch batch : Batch.readAll(ByteBuffer.wrap(bytes))) {
                    if (batch.sequence() > log.sequences().getOrDefault(batch.writerId(), -1L)) {
                        log.sequences().put(batch.writerId(), batch.sequence());
                        batch.stamp(log.end(), 0, 0);
                        log.batches().add(batch);
                    }
                }
            }
            PlayedCluster.this.notifyAll();
            return new DataMessages.Written(failures);
        }

        DataMessages.Offsets offsets(DataMessages.ListOffsets query) {
            List<BucketFailure> failures = new ArrayList<>();
            List<LogBounds> bounds = new ArrayList<>();
            for (BucketId bucket : query.buckets()) {
                if (leads(bucket, failures)) {
                    bounds.add(
                            new LogBounds(bucket, 0, rows(bucket.bucket()), OptionalLong.empty()));
                }
            }
            return new DataMessages.Offsets(bounds, failures);
        }

        /** A node that is cut off finds nothing new. */
        Reply<?> fetch(DataMessages.Fetch fetch) throws InterruptedException {
            long deadline =
                    System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(fetch.maxWaitMillis());
            while (true) {
                List<BucketFailure> failures = new ArrayList<>();
                List<FetchedBucket> found = new ArrayList<>();
                ByteSink payload = new ByteSink();
                for (BucketOffset at : fetch.buckets()) {
                    Log log = logs.get(at.bucket().bucket());
                    if (leads(at.bucket(), failures)
                            && log.end() > at.offset()
                            && lastView == null) {
                        int start = payload.size();
                        log.batches().stream()
                                .filter(batch -> batch.endOffset() > at.offset())
                                .forEach(batch -> copy(batch, payload));
                        found.add(
                                new FetchedBucket(
                                        at.bucket(),
                                        payload.size() - start,
                                        OptionalLong.empty(),
                                        log.end()));
                    }
                }
                long left = deadline - System.nanoTime();
                if (!found.isEmpty() || !failures.isEmpty() || left <= 0) {
                    return new Reply<>(
                            new DataMessages.Fetched(found, List.of(), failures),
                            payload.toByteArray());
                }
                TimeUnit.NANOSECONDS.timedWait(PlayedCluster.this, left);
            }
        }

        boolean leads(BucketId bucket, List<BucketFailure> failures) {
            boolean leads = view().leaders().get(bucket.bucket()) == id;
            if (!leads) {
                failures.add(
                        new BucketFailure(
                                bucket, new Failure(ErrorCode.NOT_LEADER, "Not the leader.")));
            }
            return leads;
        }

        View view() {
            return lastView == null ? view : lastView;
        }
    }

    private static void copy(Batch batch, ByteSink to) {
        byte[] bytes = new byte[batch.length()];
        batch.bytes().get(bytes);
        to.write(bytes, 0, bytes.length);
    }
}
