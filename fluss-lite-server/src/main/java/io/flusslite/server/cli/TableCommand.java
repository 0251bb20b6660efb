package io.flusslite.server.cli;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.Database;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Shows and drops tables. SQL and {@code import} create them. */
@Command(
        name = "table",
        description = "List, describe or drop tables.",
        subcommands = {
            TableCommand.ListTables.class,
            TableCommand.Describe.class,
            TableCommand.Drop.class
        })
final class TableCommand {
    private TableCommand() {}

    @Command(
            name = "list",
            description = "Show the tables, with their keys and buckets.",
            footer = {"fluss-lite table list", "fluss-lite table list shop --json"})
    static final class ListTables implements Runnable {
        @CommandLine.Parameters(
                arity = "0..1",
                paramLabel = "DATABASE",
                description = "Default: all of them.")
        private @Nullable String database;

        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @Override
        public void run() {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                Admin admin = client.admin();
                Stream<String> databases =
                        database == null
                                ? admin.databases().stream().map(Database::name).sorted()
                                : Stream.of(database);
                TableListing listing =
                        new TableListing(
                                databases
                                        .flatMap(
                                                db ->
                                                        admin.tables(db).stream()
                                                                .map(
                                                                        name ->
                                                                                new TablePath(
                                                                                        db, name)))
                                        .flatMap(path -> admin.findTable(path).stream())
                                        .map(TableListing.Item::of)
                                        .toList());
                output.print(listing, listing::text);
            }
        }
    }

    @Command(
            name = "describe",
            description =
                    "Show a table's columns, keys, partitions, buckets, options and row count.",
            footer = {
                "fluss-lite table describe shop.orders",
                "fluss-lite table describe shop.orders --json | jq .rows"
            })
    static final class Describe implements Runnable {
        @CommandLine.Parameters(paramLabel = "DATABASE.TABLE", description = "The table.")
        private String name = "";

        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @Override
        public void run() {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                Admin admin = client.admin();
                TableInfo table = Tables.require(admin, name);
                List<Partition> partitions = admin.partitions(table);
                TableDescription description =
                        TableDescription.of(table, partitions, count(admin, table, partitions));
                output.print(description, description::text);
            }
        }

        /**
         * By partition id. A bucket without a leader should not hide the rest of the description.
         */
        private Optional<Map<Long, Long>> count(
                Admin admin, TableInfo table, List<Partition> partitions) {
            List<BucketId> buckets =
                    partitions.stream().flatMap(p -> table.buckets(p.id()).stream()).toList();
            try {
                List<Long> counts = admin.rowCounts(buckets);
                Map<Long, Long> rows = new HashMap<>();
                for (int i = 0; i < buckets.size(); i++) {
                    rows.merge(buckets.get(i).partitionId(), counts.get(i), Long::sum);
                }
                return Optional.of(rows);
            } catch (FlussLiteException e) {
                output.note("The rows cannot be counted: %s", e.inCommandLineTerms());
                return Optional.empty();
            }
        }
    }

    @Command(
            name = "drop",
            description =
                    "Drop a table with all its rows, whatever leases hold. On a terminal it asks first.",
            footer = {
                "fluss-lite table drop shop.orders",
                "fluss-lite table drop shop.orders --yes    # in a script"
            },
            exitCodeList = {
                "2:Wrong usage, such as no terminal and no --yes.",
                "3:The answer was no."
            })
    static final class Drop implements Callable<Integer> {
        record Dropped(String database, String table) {}

        @CommandLine.Parameters(paramLabel = "DATABASE.TABLE", description = "The table.")
        private String name = "";

        @CommandLine.Option(
                names = {"-y", "--yes"},
                description = "Do not ask.")
        private boolean yes;

        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @Override
        public Integer call() throws IOException {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                TableInfo table = Tables.require(client.admin(), name);
                TablePath path = table.path();
                if (!yes && !output.confirm("Drop %s and all its rows for good?".formatted(path))) {
                    output.note("Nothing was dropped.");
                    return Exit.NO;
                }
                // By id: while the question waited, another table may have taken the name.
                client.call(Api.DROP_TABLE, new CatalogMessages.DropTable(table.id())).join();
                output.print(
                        new Dropped(path.database(), path.table()), () -> "Dropped " + path + ".");
                return Exit.DONE;
            }
        }
    }
}
