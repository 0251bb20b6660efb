package io.flusslite.flink.source.simulation;

import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.KeyEncoder;
import io.flusslite.flink.source.TestTables;
import io.flusslite.flink.source.TestTables.Change;
import io.flusslite.flink.source.enumerator.Effect;
import io.flusslite.flink.source.reader.Chunk;
import io.flusslite.flink.source.reader.Cursor;
import io.flusslite.flink.source.reader.DataLossPolicy;
import io.flusslite.flink.source.reader.FetchPlan;
import io.flusslite.flink.source.reader.ReaderState;
import io.flusslite.flink.source.state.Key;
import io.flusslite.flink.source.state.Report;
import io.flusslite.flink.source.state.Split;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One attempt of a reader: the real state and fetch plan, with queues in place of threads. */
final class SimReader {
    private static final int MAX_QUEUED_CHUNKS = 3;
    private static final List<Key> KEYS =
            LongStream.range(0, SimServer.KEYS).mapToObj(TestTables::key).toList();

    /** Effects and checkpoint triggers from the coordinator, in order. */
    final Queue<Object> inbox = new ArrayDeque<>();

    /** The registration, reports and lost snapshots on their way to the coordinator, in order. */
    final Queue<Object> outbox = new ArrayDeque<>();

    final Effect.Attempt attempt;

    private final Simulation world;
    private final SimServer server;
    private final KeyEncoder keys;
    private final ReaderState state;
    private final FetchPlan plan;
    private final Queue<Chunk> chunks = new ArrayDeque<>();
    private final List<BucketId> scanned = new ArrayList<>();
    private final Map<BucketId, Output> outputs = new TreeMap<>();
    private Chunk.Rows emitting;
    private Cursor cursor;
    private boolean noMoreSplits;
    private boolean stopped;

    SimReader(Simulation world, Effect.Attempt attempt, List<Checkpoint.Entry> restored) {
        this.world = world;
        this.attempt = attempt;
        server = world.server;
        keys = world.keys;
        // A primary-key table's changelog cannot be valid across a gap.
        DataLossPolicy policy = server.isKeyed() ? DataLossPolicy.FAIL : DataLossPolicy.SKIP;
        state = new ReaderState(server.table, keys, policy);
        plan = new FetchPlan(keys);
        for (Checkpoint.Entry entry : restored) {
            Split split = Simulation.stored(entry.split(), Split.class);
            if (world.fault == Fault.FORGET_FLOORS) {
                split =
                        new Split(
                                split.bucket(),
                                split.phase(),
                                split.logOffset(),
                                split.stopOffset(),
                                List.of());
            }
            add(split, entry.output().copy());
        }
        outbox.add(attempt);
        Stream<Split> replayed =
                reportable().stream()
                        .filter(s -> world.fault != Fault.NO_REPLAY || s.snapshot().isPresent());
        outbox.add(Report.onRecovery(replayed.toList()));
    }

    List<Split> positions() {
        return state.positions();
    }

    Map<BucketId, Output> outputs() {
        return outputs;
    }

    boolean isFinishing() {
        return noMoreSplits && positions().stream().allMatch(Split::isFinished);
    }

    void receive() {
        Object message = inbox.remove();
        if (message instanceof Checkpoint checkpoint) {
            outbox.add(Report.atCheckpoint(checkpoint.id, reportable()));
            checkpoint.readers.put(
                    attempt.subtask(),
                    positions().stream()
                            .map(s -> new Checkpoint.Entry(s, outputs.get(s.bucket()).copy()))
                            .toList());
            stopped |= checkpoint.kind == Checkpoint.Kind.STOP;
        } else if (isFinishing()) {
            throw new Broken("An event reached a finishing task, which fails it: %s", message);
        } else if (message instanceof Effect.Assign assign) {
            assign.splits().forEach(s -> add(s, new Output(s.bucket(), s.logOffset())));
        } else if (message instanceof Effect.Replace replace) {
            Optional<Split> rebased = state.onReplacement(replace.replacement());
            rebased.filter(split -> !split.floors().isEmpty())
                    .ifPresent(
                            split -> world.count("re-base with floors: " + split.floors().size()));
            rebased.ifPresent(this::refetch);
        } else if (message instanceof Effect.NoMoreSplits) {
            noMoreSplits = true;
        }
    }

    void onCheckpointComplete() {
        if (world.fault == Fault.CLEAR_FINISHED_ON_NOTIFICATION) {
            positions().stream()
                    .filter(split -> split.snapshot().isEmpty())
                    .forEach(split -> outputs.get(split.bucket()).finishCleared = true);
        }
    }

    void reportUntagged() {
        outbox.add(Report.untagged(reportable()));
    }

    /** Pauses one split for watermark alignment, and resumes the others. */
    void pauseOne(Random random) {
        resumeAll();
        if (!outputs.isEmpty()) {
            plan.pause(Simulation.pick(List.copyOf(outputs.keySet()), random));
        }
    }

    void resumeAll() {
        outputs.keySet().forEach(plan::resume);
    }

    /** Fetches a page and a batch, if there are any. Returns whether there were. */
    boolean fetch(Random random) {
        int before = chunks.size();
        if (before < MAX_QUEUED_CHUNKS) {
            plan.nextSnapshot().ifPresent(split -> fetchPage(split, 1 + random.nextInt(3)));
            List<BucketId> ready = scanned.stream().filter(this::hasNews).toList();
            if (!ready.isEmpty()) {
                fetchLog(plan.find(Simulation.pick(ready, random)).orElseThrow(), random);
            }
        }
        return chunks.size() > before;
    }

    /** Emits one row, or takes the next chunk. Returns whether there was anything to do. */
    boolean emit() {
        if (stopped) {
            return false;
        }
        if (cursor != null && cursor.advance()) {
            Output output = outputs.get(emitting.bucket());
            Change change = Change.at(emitting.rows(), cursor.row());
            output.sawLog |= emitting instanceof Chunk.LogRows;
            if (server.isKeyed()) {
                output.apply(change);
            } else {
                output.append(change);
            }
            return true;
        }
        cursor = null;
        Chunk chunk = chunks.poll();
        if (chunk instanceof Chunk.Rows rows) {
            emitting = rows;
            cursor = state.open(rows);
        } else if (chunk instanceof Chunk.SnapshotLost) {
            state.continueInView(chunk.bucket())
                    .ifPresentOrElse(
                            this::refetch, () -> outbox.add(state.onSnapshotLost(chunk.bucket())));
        } else if (chunk instanceof Chunk.LogLost lost) {
            ReaderState.Skip skip = state.onLogLost(lost.bounds());
            world.count("skip");
            outputs.get(chunk.bucket()).skip(skip.lostRecords());
            refetch(skip.split());
        } else if (chunk instanceof Chunk.Dropped) {
            world.count("dropped under a reader");
            state.onDropped(chunk.bucket());
        }
        return chunk != null;
    }

    private void add(Split split, Output output) {
        state.add(split);
        outputs.put(split.bucket(), output);
        refetch(split);
    }

    private void refetch(Split split) {
        plan.put(split);
        turnToLog(split);
    }

    private void turnToLog(Split split) {
        if (split.isFinished()) {
            forget(split.bucket());
        } else if (!split.hasRows() && !scanned.contains(split.bucket())) {
            scanned.add(split.bucket());
        }
    }

    private void forget(BucketId bucket) {
        plan.remove(bucket);
        scanned.remove(bucket);
    }

    private boolean hasNews(BucketId bucket) {
        long offset = plan.find(bucket).orElseThrow().logOffset();
        return !plan.isPaused(bucket)
                && (!server.exists(bucket) || offset < server.log(bucket).size());
    }

    private void fetchPage(Split split, int maxRows) {
        BucketId bucket = split.bucket();
        Optional<Long> snapshotId = split.snapshot().map(Split.InSnapshot::snapshotId);
        if (isDropped(bucket)) {
            return;
        }
        if (snapshotId.isPresent() && !server.hasSnapshot(bucket, snapshotId.get())) {
            plan.stall(bucket);
            chunks.add(new Chunk.SnapshotLost(bucket));
            return;
        }
        long after = split.lastKey().map(KEYS::indexOf).orElse(-1);
        // A view may be lost between any two pages, so each is of the rows as they are then.
        NavigableMap<Long, Long> rows =
                snapshotId
                        .map(id -> server.snapshotRows(bucket, id))
                        .orElseGet(() -> server.rowsAt(bucket, server.log(bucket).size()));
        List<Change> left =
                rows.tailMap(after, false).entrySet().stream()
                        .map(row -> Change.insert(row.getKey(), row.getValue()))
                        .toList();
        RowBatch page = TestTables.batch(left.subList(0, Math.min(maxRows, left.size())));
        queue(new Chunk.SnapshotRows(bucket, page, left.size() <= maxRows));
    }

    private void fetchLog(Split split, Random random) {
        BucketId bucket = split.bucket();
        if (isDropped(bucket)) {
            return;
        }
        LogBounds bounds = server.bounds(bucket);
        if (split.logOffset() < bounds.startOffset()) {
            scanned.remove(bucket);
            chunks.add(new Chunk.LogLost(bucket, bounds));
            return;
        }
        int offset = (int) split.logOffset();
        int base = Math.max(0, offset - random.nextInt(2));
        int end = (int) Math.min(bounds.endOffset(), offset + 1 + random.nextInt(4));
        RowBatch batch = TestTables.batch(server.log(bucket).subList(base, end));
        queue(new Chunk.LogRows(bucket, batch, base, offset - base, 0, bounds.endOffset()));
    }

    private void queue(Chunk.Rows rows) {
        chunks.add(rows);
        turnToLog(plan.onFetched(rows));
    }

    private boolean isDropped(BucketId bucket) {
        if (!server.exists(bucket)) {
            chunks.add(new Chunk.Dropped(bucket));
            forget(bucket);
        }
        return !server.exists(bucket);
    }

    /** The positions, less the finishes that a fault keeps the reader from knowing. */
    private List<Split> reportable() {
        return positions().stream().filter(this::knowsOfFinish).toList();
    }

    private boolean knowsOfFinish(Split split) {
        Output output = outputs.get(split.bucket());
        boolean waitsForLog = world.fault == Fault.FINISH_ON_FIRST_LOG_RECORD && !output.sawLog;
        return split.snapshot().isPresent() || !(output.finishCleared || waitsForLog);
    }
}
