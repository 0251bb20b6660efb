package io.flusslite.flink.catalog;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.flink.savepoint.Savepoints;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.procedures.Procedure;

/** The procedures in {@code sys}. */
final class Procedures {
    private Procedures() {}

    /** In the order of their names. */
    static Map<String, Procedure> of(FlussLiteClient client) {
        Savepoints savepoints = new Savepoints(client);
        return new TreeMap<>(
                Map.of(
                        "check_savepoint", new SavepointProcedures.CheckSavepoint(savepoints),
                        "pin_savepoint", new SavepointProcedures.PinSavepoint(savepoints),
                        "list_leases", new LeaseProcedures.ListLeases(client.admin()),
                        "drop_kv_snapshot_lease", new LeaseProcedures.DropLease(client.admin()),
                        "snapshot", new SnapshotProcedure(client.admin())));
    }
}
