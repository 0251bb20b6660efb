package io.flusslite.flink.source.enumerator;

import io.flusslite.common.protocol.Api;
import io.flusslite.flink.source.state.Replacement;
import io.flusslite.flink.source.state.Split;
import java.util.List;
import java.util.function.Consumer;

/** Something that the enumerator has decided. Its owner performs effects in order. */
public sealed interface Effect {
    /** Gives splits to a registered reader. */
    record Assign(int subtask, List<Split> splits) implements Effect {}

    /** Tells a reader of a bounded source that it has all its splits. */
    record NoMoreSplits(int subtask) implements Effect {}

    /** Tells a reader of an unbounded source that there is no split for it at present. */
    record NothingToRead(int subtask) implements Effect {}

    /** Answers an attempt whose snapshot is gone, if it is still registered. */
    record Replace(Attempt reader, Replacement replacement) implements Effect {}

    /**
     * A call to the server. Its outcome goes to {@link Enumerator#onAnswer} or {@link
     * Enumerator#onFailure}, and no other call is made until then.
     */
    record Call<Q, R>(Api<Q, R> api, Q request, Consumer<R> continuation) implements Effect {}

    /** One execution of a reader. */
    record Attempt(int subtask, int number) {}
}
