package io.flusslite.bench.race;

import io.flusslite.bench.contender.Aim;
import java.util.List;

/** Something that a run can include, and that gives one or more results. */
public sealed interface Event permits Workload, Drill {
    String name();

    List<String> resultNames();

    Aim aim();
}
