package io.flusslite.client.transport;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.protocol.DataMessages.BucketFailure;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.protocol.RowMessages;
import io.flusslite.common.protocol.SavepointMessages;
import io.flusslite.common.table.BucketId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** What a call sends to some of its targets, and what it makes of their answer. */
sealed interface Call {
    /** The targets that are to be tried again, and why. */
    record Refusal(List<Target> targets, FlussLiteException reason) {}

    /** Once this is done, by whatever hand, nothing more is sent. */
    CompletableFuture<?> result();

    List<Target> targets();

    Frame frame(List<Target> share);

    Optional<Refusal> accept(List<Target> share, Reply<byte[]> reply);

    /** One request, which is repeated whole if any of its buckets may do better next time. */
    record Whole<R, T>(
            Api<?, R> api,
            Target target,
            Frame request,
            Function<Reply<R>, T> toResult,
            CompletableFuture<T> result)
            implements Call {
        @Override
        public List<Target> targets() {
            return List.of(target);
        }

        @Override
        public Frame frame(List<Target> share) {
            return request;
        }

        @Override
        public Optional<Refusal> accept(List<Target> share, Reply<byte[]> reply) {
            Reply<R> answer = Reply.parse(api, reply);
            Optional<Failure> failure =
                    retriableFailures(answer.message()).values().stream().findFirst();
            if (failure.isPresent()) {
                return Optional.of(new Refusal(share, failure.get().toException()));
            }
            result.complete(toResult.apply(answer));
            return Optional.empty();
        }
    }

    /** A request for each leader. Only the buckets that were refused are asked for again. */
    record Divided<Q, R, T>(
            Api<Q, R> api,
            List<Target> targets,
            Divisible<Q, R> request,
            AtomicInteger settledCount,
            Supplier<T> toResult,
            CompletableFuture<T> result)
            implements Call {
        @Override
        public Frame frame(List<Target> share) {
            Divisible.Part<Q> part = request.part(share.stream().map(Call::bucketOf).toList());
            return Frame.of(api, part.message(), part.payload());
        }

        @Override
        public Optional<Refusal> accept(List<Target> share, Reply<byte[]> reply) {
            Reply<R> answer = Reply.parse(api, reply);
            Map<BucketId, Failure> failures = retriableFailures(answer.message());
            List<BucketId> settled = new ArrayList<>();
            List<Target> refused = new ArrayList<>();
            Failure reason = null;
            for (Target target : share) {
                Failure failure = failures.get(bucketOf(target));
                if (failure == null) {
                    settled.add(bucketOf(target));
                } else {
                    refused.add(target);
                    reason = failure;
                }
            }
            if (!settled.isEmpty()) {
                request.onAnswer(settled, answer);
                if (settledCount.addAndGet(settled.size()) == targets.size()) {
                    result.complete(toResult.get());
                }
            }
            return Optional.ofNullable(reason)
                    .map(last -> new Refusal(refused, last.toException()));
        }
    }

    private static BucketId bucketOf(Target target) {
        return ((Target.Leader) target).bucket();
    }

    private static Map<BucketId, Failure> retriableFailures(Object message) {
        Map<BucketId, Failure> retriable = new LinkedHashMap<>();
        for (BucketFailure failed : bucketFailures(message)) {
            if (failed.failure().code().isRetriable()) {
                retriable.put(failed.bucket(), failed.failure());
            }
        }
        return retriable;
    }

    private static List<BucketFailure> bucketFailures(Object message) {
        if (message instanceof DataMessages.Written written) {
            return written.failures();
        }
        if (message instanceof DataMessages.Fetched fetched) {
            return fetched.failures();
        }
        if (message instanceof RowMessages.RowCounts counts) {
            return counts.failures();
        }
        if (message instanceof SavepointMessages.CommitTimes times) {
            return times.failures();
        }
        return message instanceof DataMessages.Offsets offsets ? offsets.failures() : List.of();
    }
}
