package io.flusslite.flink.catalog;

import io.flusslite.client.Admin;
import io.flusslite.common.admin.LeaseId;
import io.flusslite.common.admin.LeaseInfo;
import io.flusslite.common.error.FlussLiteException;
import java.time.Instant;
import java.util.List;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures that find and remove a leaked lease. Public because Flink calls by reflection. */
public final class LeaseProcedures {
    private LeaseProcedures() {}

    /** {@code CALL sys.list_leases()}: one row for each run of each lease, oldest first. */
    public static final class ListLeases implements Procedure {
        private static final String COLUMNS =
                "ROW<name STRING, run STRING, owner STRING, state STRING, `tables` ARRAY<STRING>,"
                        + " expires_at TIMESTAMP_LTZ(3), `lag` BIGINT, exclusive_bytes BIGINT>";

        private final Admin admin;

        ListLeases(Admin admin) {
            this.admin = admin;
        }

        @ProcedureHint(output = @DataTypeHint(COLUMNS))
        public Row[] call(ProcedureContext context) {
            return admin.leases().stream().map(ListLeases::row).toArray(Row[]::new);
        }

        private static Row row(LeaseInfo lease) {
            return Row.of(
                    lease.id().name(),
                    lease.id().run(),
                    lease.owner(),
                    lease.state(),
                    lease.tables().stream()
                            .map(held -> held.table().toString())
                            .toArray(String[]::new),
                    Instant.ofEpochMilli(lease.expiresAtMillis()),
                    lease.lag(),
                    lease.exclusiveBytes());
        }
    }

    /** {@code CALL sys.drop_kv_snapshot_lease(id)}: drops every run, or with {@code id/run} one. */
    public static final class DropLease implements Procedure {
        private final Admin admin;

        DropLease(Admin admin) {
            this.admin = admin;
        }

        @ProcedureHint(argument = @ArgumentHint(name = "leaseId", type = @DataTypeHint("STRING")))
        public String[] call(ProcedureContext context, @Nullable String id) {
            List<LeaseId> runs =
                    admin.leases().stream()
                            .map(LeaseInfo::id)
                            .filter(run -> run.name().equals(id) || run.toString().equals(id))
                            .toList();
            if (runs.isEmpty()) {
                throw FlussLiteException.invalid(
                        "There is no lease '%s'. CALL sys.list_leases() shows those there are.",
                        id);
            }
            runs.forEach(admin::dropLease);
            return runs.stream().map(run -> "Dropped " + run).toArray(String[]::new);
        }
    }
}
