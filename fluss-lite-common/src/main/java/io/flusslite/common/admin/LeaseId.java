package io.flusslite.common.admin;

import io.flusslite.common.api.PublicApi;
import io.flusslite.common.table.TablePath;

/**
 * Names a lease.
 *
 * @param name the same for a source across restores
 * @param run new for each holder, so that holders of one name never share an entry
 */
@PublicApi
public record LeaseId(String name, String run) {
    public LeaseId {
        TablePath.requireName("lease", name);
        TablePath.requireName("lease's run", run);
    }

    @Override
    public String toString() {
        return name + "/" + run;
    }
}
