package io.flusslite.client;

import static io.flusslite.common.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.SendQueue.Resolve;
import io.flusslite.client.SendQueue.Send;
import io.flusslite.client.SendQueue.Share;
import io.flusslite.client.SendQueue.Step;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.DataMessages.Written;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SendQueueTest {
    private static final Written ALL_WRITTEN = new Written(List.of());

    private final SendQueue queue = new SendQueue(7);

    @Test
    void aBusyBucketWaitsAndThenSendsAllItHas() {
        queue.add(batch(0, 1));
        Send first = onlySend();
        queue.add(batch(0, 2));
        queue.add(batch(0, 3));
        assertThat(queue.takeSteps()).isEmpty();
        queue.add(batch(1, 4));
        assertThat(onlySend().payload()).containsExactly(new byte[4]);

        queue.answered(first, ALL_WRITTEN);

        Send second = onlySend();
        assertThat(second.payload()).containsExactly(new byte[2], new byte[3]);
        assertThat(second.message().buckets())
                .containsExactly(new DataMessages.BucketBytes(new BucketId(7, 0, 0), 5));
        assertThat(queue.bytesSent()).isEqualTo(1);
        assertThat(queue.rows()).isEqualTo(3);
    }

    @Test
    void aDroppedTableCannotBeMended() {
        queue.add(batch(0, 1));
        Send send = onlySend();
        Written answer =
                new Written(List.of(failure(send.shares().get(0), ErrorCode.TABLE_NOT_FOUND)));

        assertRefused(() -> queue.answered(send, answer), ErrorCode.TABLE_NOT_FOUND, "gone");
    }

    /** Steps end in any order, while partitions are dropped and created again. */
    @Test
    void everyBatchArrivesOnceAndInOrderWithOneRequestForEachLane() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            SendQueue subject = new SendQueue(7);
            Map<Lane, List<SealedBatch>> added = new HashMap<>();
            Map<Lane, List<SealedBatch>> arrived = new HashMap<>();
            Map<List<String>, Long> partitions = new HashMap<>();
            List<Step> started = new ArrayList<>();
            for (long tick = 1; tick < 300 || !started.isEmpty(); tick++) {
                List<String> partition = List.of("p" + random.nextInt(3));
                if (tick < 300 && random.nextBoolean()) {
                    Lane lane = new Lane(partition, random.nextInt(2));
                    SealedBatch batch =
                            new SealedBatch(lane, new byte[1], 1, random.nextLong(1, 9 << 20));
                    added.computeIfAbsent(lane, key -> new ArrayList<>()).add(batch);
                    subject.add(batch);
                } else if (tick < 300 && random.nextInt(10) == 0) {
                    partitions.remove(partition);
                } else if (!started.isEmpty()) {
                    Step step = started.remove(random.nextInt(started.size()));
                    if (step instanceof Resolve resolve) {
                        partitions.putIfAbsent(resolve.partition(), tick);
                        long id = partitions.get(resolve.partition());
                        subject.resolved(new Partition(id, resolve.partition()));
                    } else {
                        subject.answered((Send) step, serve((Send) step, partitions, arrived));
                    }
                }
                started.addAll(subject.takeSteps());
                assertThat(lanesInFlight(started)).as("seed %d", seed).doesNotHaveDuplicates();
            }
            assertThat(arrived).as("seed %d", seed).isEqualTo(added);
            assertThat(subject.weight()).isZero();
        }
    }

    private static Written serve(
            Send send, Map<List<String>, Long> partitions, Map<Lane, List<SealedBatch>> arrived) {
        List<BucketFailure> failures = new ArrayList<>();
        long weight = 0;
        for (Share share : send.shares()) {
            for (SealedBatch batch : share.batches()) {
                assertThat(weight).isLessThan(SendQueue.MAX_REQUEST_WEIGHT);
                weight += batch.weight();
            }
            if (partitions.containsValue(share.bucket().partitionId())) {
                arrived.computeIfAbsent(share.lane(), key -> new ArrayList<>())
                        .addAll(share.batches());
            } else {
                failures.add(failure(share, ErrorCode.PARTITION_NOT_FOUND));
            }
        }
        return new Written(failures);
    }

    private static List<Lane> lanesInFlight(List<Step> steps) {
        return steps.stream()
                .flatMap(
                        step -> step instanceof Send send ? send.shares().stream() : Stream.empty())
                .map(Share::lane)
                .toList();
    }

    private static BucketFailure failure(Share share, ErrorCode code) {
        return new BucketFailure(share.bucket(), new Failure(code, "gone"));
    }

    private static SealedBatch batch(int bucket, int bytes) {
        return new SealedBatch(new Lane(List.of(), bucket), new byte[bytes], 1, bytes);
    }

    private Send onlySend() {
        List<Step> steps = queue.takeSteps();
        assertThat(steps).hasSize(1);
        return (Send) steps.get(0);
    }
}
