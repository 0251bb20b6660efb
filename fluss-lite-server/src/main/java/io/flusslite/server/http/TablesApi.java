package io.flusslite.server.http;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.UsageMessages.MeasureTables;
import io.flusslite.common.protocol.UsageMessages.Traffic;
import io.flusslite.common.protocol.UsageMessages.Usage;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.control.Scope;
import io.flusslite.server.http.Paging.Page;
import io.flusslite.server.metastore.ClusterState;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** {@code /api/v1/tables}, and one table. */
final class TablesApi {
    private static final int MAX_LIMIT = 1_000;

    /** How every answer names a table. */
    record Name(long id, String database, String name) {
        static Name of(long id, TablePath path) {
            return new Name(id, path.database(), path.table());
        }
    }

    /** Unless it is {@code complete}, some buckets are not counted, and the figures are too low. */
    record Summary(
            Name table,
            List<String> primaryKey,
            List<String> partitionKey,
            int partitions,
            int buckets,
            boolean complete,
            long rows,
            long localBytes,
            long remoteBytes,
            long snapshotBytes,
            Traffic perSecond) {}

    record Description(
            Summary summary,
            Optional<String> comment,
            long createdAtMillis,
            int schemaId,
            List<Field> columns,
            List<String> bucketKey,
            Map<String, String> options) {}

    /** {@code type} is written as in SQL. */
    record Field(String name, String type, Optional<String> comment) {}

    private TablesApi() {}

    static CompletableFuture<Page<Summary>> list(ClusterCalls cluster, Call call) {
        Paging paging = Paging.of(call, MAX_LIMIT);
        Comparator<TablePath> byName =
                Comparator.comparing(TablePath::database).thenComparing(TablePath::table);
        return cluster.metadata()
                .thenCompose(
                        state -> {
                            Page<TableInfo> page =
                                    paging.cut(
                                            state.tables().stream()
                                                    .filter(
                                                            table ->
                                                                    call.caller()
                                                                            .sees(table.path()))
                                                    .sorted(
                                                            Comparator.comparing(
                                                                    TableInfo::path, byName)),
                                            table -> table.path().toString());
                            return measure(cluster, page.items())
                                    .thenApply(
                                            usages ->
                                                    page.map(
                                                            table ->
                                                                    summary(state, table, usages)));
                        });
    }

    static CompletableFuture<Description> describe(ClusterCalls cluster, Call call) {
        return cluster.metadata()
                .thenCompose(
                        state -> {
                            TableInfo table = table(state, call);
                            return measure(cluster, List.of(table))
                                    .thenApply(
                                            usages ->
                                                    description(
                                                            table, summary(state, table, usages)));
                        });
    }

    /** The table that the path names. */
    static TableInfo table(ClusterState state, Call call) {
        long id = call.number("id", 0, Long.MAX_VALUE).orElseThrow();
        TableInfo table =
                state.table(id)
                        .orElseThrow(
                                () ->
                                        FlussLiteException.of(
                                                ErrorCode.TABLE_NOT_FOUND,
                                                "No table has the id %d. It may have been dropped.",
                                                id));
        call.caller().requireSight(table.path());
        return table;
    }

    private static CompletableFuture<Map<Long, Usage>> measure(
            ClusterCalls cluster, List<TableInfo> tables) {
        return cluster.askEveryNode(
                        Api.MEASURE_TABLES,
                        new MeasureTables(tables.stream().map(TableInfo::id).toList()))
                .thenApply(
                        shares ->
                                shares.stream()
                                        .flatMap(share -> share.tables().stream())
                                        .collect(
                                                Collectors.toMap(
                                                        Usage::tableId,
                                                        usage -> usage,
                                                        Usage::plus)));
    }

    private static Summary summary(ClusterState state, TableInfo table, Map<Long, Usage> usages) {
        Usage usage = usages.getOrDefault(table.id(), Usage.none(table.id()));
        int buckets = state.assignments(Scope.table(table.id())).size();
        return new Summary(
                Name.of(table.id(), table.path()),
                table.schema().primaryKey(),
                table.definition().partitionKey(),
                buckets / table.bucketCount(),
                buckets,
                usage.measuredBuckets() == buckets,
                usage.rows(),
                usage.localBytes(),
                usage.remoteBytes(),
                usage.snapshotBytes(),
                usage.perSecond());
    }

    private static Description description(TableInfo table, Summary summary) {
        return new Description(
                summary,
                table.definition().comment(),
                table.createdAtMillis(),
                table.schema().id(),
                table.schema().columns().stream()
                        .map(
                                column ->
                                        new Field(
                                                column.name(),
                                                column.type().toString(),
                                                column.comment()))
                        .toList(),
                table.definition().bucketKey(),
                table.definition().options());
    }
}
