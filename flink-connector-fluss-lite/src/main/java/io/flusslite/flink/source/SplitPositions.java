package io.flusslite.flink.source;

import io.flusslite.flink.source.state.Split;
import java.util.List;

/** A reader that can say how far it has come, with no checkpoint and no side effect. */
public interface SplitPositions {
    /** Exact to the row. Call it on the task's thread. */
    List<Split> positions();
}
