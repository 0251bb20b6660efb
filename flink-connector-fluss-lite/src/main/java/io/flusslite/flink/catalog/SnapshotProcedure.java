package io.flusslite.flink.catalog;

import io.flusslite.client.Admin;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import java.util.Objects;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.jspecify.annotations.Nullable;

/**
 * {@code CALL sys.snapshot('db.t')}: returns when every earlier write is in a snapshot. Public
 * because Flink calls by reflection.
 */
public final class SnapshotProcedure implements Procedure {
    private final Admin admin;

    SnapshotProcedure(Admin admin) {
        this.admin = admin;
    }

    @ProcedureHint(argument = @ArgumentHint(name = "table", type = @DataTypeHint("STRING")))
    public String[] call(ProcedureContext context, @Nullable String name) {
        TableInfo table = admin.table(TablePath.parse(Objects.requireNonNullElse(name, "NULL")));
        admin.snapshot(table);
        return new String[] {"Every write to " + table.path() + " is in a snapshot"};
    }
}
