package io.flusslite.server.cli;

import io.flusslite.client.ClientOptions;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.column.JavaValues;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.type.DataType;
import io.flusslite.server.export.ValueText;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Shows the end of a table's log. */
@Command(
        name = "tail",
        description = {
            "Show a table's latest rows, over all its buckets, oldest first.",
            "A primary-key table shows its changes: +I inserted, -U and +U before and after an update, -D deleted."
        },
        footer = {
            "fluss-lite tail shop.orders",
            "fluss-lite tail shop.orders -n 0 -f --json | jq .row"
        },
        exitCodeList = {"0:Done, or nothing reads the output any more.", "130:Ended by Ctrl-C."})
final class TailCommand implements Runnable {
    private static final int MAX_ROWS = 100_000;
    private static final long MAX_CHARS = 64 << 20;

    /** How long the server may be away before that is said. */
    private static final String PATIENCE = "2s";

    private record Line(long commitTimeMillis, BucketId bucket, long offset, String text) {}

    private static final Comparator<Line> OLDEST_FIRST =
            Comparator.comparingLong(Line::commitTimeMillis)
                    .thenComparingLong(line -> line.bucket().partitionId())
                    .thenComparingInt(line -> line.bucket().bucket())
                    .thenComparingLong(Line::offset);

    @CommandLine.Parameters(paramLabel = "DATABASE.TABLE", description = "The table.")
    private String name = "";

    @CommandLine.Option(
            names = {"-n", "--lines"},
            paramLabel = "N",
            description = "How many. Default: ${DEFAULT-VALUE}")
    private int count = 10;

    @CommandLine.Option(
            names = {"-f", "--follow"},
            description = "Go on with new rows as they come, through new partitions and restarts.")
    private boolean follow;

    @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
    @CommandLine.Mixin private Output output = new Output();

    @Override
    public void run() {
        if (count < 0 || count > MAX_ROWS) {
            throw output.wrongUsage(
                    "-n must be from 0 to %d, not %d. `fluss-lite export` writes a whole table.",
                    MAX_ROWS, count);
        }
        TableInfo table;
        List<LogBounds> logs;
        try (FlussLiteClient client = bootstrap.connectBriefly()) {
            table = Tables.require(client.admin(), name);
            logs = client.admin().logBounds(Tables.buckets(client.admin(), table));
            PriorityQueue<Line> latest = latest(client, table, logs);
            while (!latest.isEmpty()) {
                output.println(latest.remove().text());
            }
        }
        if (follow) {
            try (FlussLiteClient client =
                    bootstrap.connect(Map.of(ClientOptions.RETRY_TIMEOUT.key(), PATIENCE))) {
                new LogWatch(client, table, logs, line -> output.note("%s", line)).run(this::print);
            }
        }
    }

    /** Any bucket may have all of the latest rows, so each is asked for that many. */
    private PriorityQueue<Line> latest(
            FlussLiteClient client, TableInfo table, List<LogBounds> logs) {
        PriorityQueue<Line> latest = new PriorityQueue<>(OLDEST_FIRST);
        long chars = 0;
        try (LogRanges ranges = new LogRanges(client, table, line -> output.note("%s", line))) {
            for (LogBounds log : logs) {
                ranges.add(
                        new LogRanges.Range(
                                log.bucket(),
                                Math.max(log.startOffset(), log.endOffset() - count),
                                log.endOffset()));
            }
            while (!ranges.isDone()) {
                for (LogRanges.Entry entry : ranges.poll()) {
                    String text = format(table, entry);
                    latest.add(
                            new Line(
                                    entry.batch().commitTimeMillis(),
                                    entry.batch().bucket(),
                                    entry.offset(),
                                    text));
                    chars +=
                            text.length()
                                    - (latest.size() > count ? latest.remove().text().length() : 0);
                    if (chars > MAX_CHARS) {
                        throw FlussLiteException.of(
                                ErrorCode.LIMIT_EXCEEDED,
                                "These rows take more than %s as text. Lower -n, or use `fluss-lite export`.",
                                TextTable.size(MAX_CHARS));
                    }
                }
            }
        }
        return latest;
    }

    private void print(TableInfo table, List<LogRanges.Entry> entries) {
        if (!entries.isEmpty()) {
            output.println(
                    entries.stream()
                            .map(entry -> format(table, entry))
                            .collect(Collectors.joining("\n")));
        }
    }

    private String format(TableInfo table, LogRanges.Entry entry) {
        List<Column> columns = table.schema().columns();
        RowBatch rows = entry.batch().rows();
        String kind = rows.kind(entry.row()).symbol();
        if (output.isJson()) {
            return String.format(
                    Locale.ROOT,
                    "{\"kind\":\"%s\",\"bucket\":%d,\"offset\":%d,\"commit_time\":\"%s\",\"row\":%s}",
                    kind,
                    entry.batch().bucket().bucket(),
                    entry.offset(),
                    Instant.ofEpochMilli(entry.batch().commitTimeMillis()),
                    ValueText.json(columns, rows, entry.row()));
        }
        StringJoiner line =
                new StringJoiner(" ", table.schema().hasPrimaryKey() ? kind + " " : "", "");
        for (int i = 0; i < columns.size(); i++) {
            DataType type = columns.get(i).type();
            line.add(
                    columns.get(i).name()
                            + "="
                            + ValueText.json(
                                    type, JavaValues.get(rows.column(i), type, entry.row())));
        }
        return Printable.json(line.toString());
    }
}
