package io.flusslite.testkit.drill;

import io.flusslite.common.api.PublicApi;

/** What a drill does to a job, in the order in which it does. */
@PublicApi
public enum Disturbance {
    /** Nothing, twice. The result is what all others must give. */
    UNDISTURBED("undisturbed, twice"),
    MID_SNAPSHOT("savepoint mid-snapshot"),
    /** After the last row of the snapshots, and before the first change. */
    AT_SWITCH("savepoint at the switch"),
    IN_CHANGELOG("savepoint in the changelog"),
    /** The job runs on to the end, and is then put back. */
    OLDER_SAVEPOINT("restore of an older savepoint"),
    SCALE_UP("rescale up"),
    SCALE_DOWN("rescale down"),
    TASK_FAILURE("task failure"),
    SERVER_KILL("server kill"),
    /** While the job is stopped. If it was in a snapshot, that is retired too. */
    EXPIRED_LEASE("expired lease"),
    /** Only if the drill is given a changed job. */
    UPGRADE("restore into the changed job");

    private final String title;

    Disturbance(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }
}
