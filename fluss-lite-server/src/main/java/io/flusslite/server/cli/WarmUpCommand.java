package io.flusslite.server.cli;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.LogScanner;
import io.flusslite.client.Lookuper;
import io.flusslite.client.TableWriter;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.server.disk.Disk;
import io.flusslite.server.node.Node;
import io.flusslite.server.node.ServerOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

/**
 * Loads the classes that a server needs first, by running one. The launcher has the JVM archive
 * them.
 */
@Command(
        name = "warm-up",
        description = {
            "Make the archive of classes that halves the time of later starts.",
            "It runs a server for a few seconds, on free loopback ports and in a temporary folder. A server's first start does this in the background, so you need it only where that cannot last, as in an image."
        },
        footer = "fluss-lite warm-up")
final class WarmUpCommand implements Callable<Integer> {
    private static final TablePath TABLE = new TablePath("fluss", "words");
    private static final int ROWS = 100;

    @Override
    public Integer call() throws IOException {
        Path folder = Files.createTempDirectory("fluss-lite-warm-up");
        try {
            withServer(folder, WarmUpCommand::write);
            withServer(folder, WarmUpCommand::read); // A start that has data to recover.
        } finally {
            Disk.deleteTree(folder);
        }
        return Exit.DONE;
    }

    private static void withServer(Path folder, Consumer<FlussLiteClient> work) {
        Map<String, String> options =
                Map.of(
                        ServerOptions.DATA_DIR.key(),
                        folder.toString(),
                        ServerOptions.BIND_LISTENERS.key(),
                        "127.0.0.1:0",
                        ServerOptions.HTTP_LISTENER.key(),
                        "127.0.0.1:0");
        try (Node node = Node.start(options);
                FlussLiteClient client =
                        FlussLiteClient.connect(ServerOptions.format(node.address()))) {
            work.accept(client);
        }
    }

    private static void write(FlussLiteClient client) {
        Schema schema =
                Schema.builder()
                        .column("id", DataType.INT)
                        .column("word", DataType.STRING)
                        .primaryKey("id")
                        .build();
        TableInfo table = client.admin().createTable(TABLE, TableDefinition.of(schema, Map.of()));
        try (TableWriter writer = client.newWriter(table)) {
            for (int id = 0; id < ROWS; id++) {
                writer.upsert(id, "word " + id);
            }
        }
        client.admin().logBounds(table.buckets(0));
    }

    private static void read(FlussLiteClient client) {
        TableInfo table = client.admin().table(TABLE);
        try (Lookuper lookuper = client.newLookuper(table, table.schema().columns());
                LogScanner scanner = client.newLogScanner(table, table.schema().columns())) {
            lookuper.lookup(0).join();
            table.buckets(0).forEach(bucket -> scanner.seek(bucket, 0));
            scanner.poll(Duration.ofSeconds(1));
        }
        client.admin().snapshot(table);
    }
}
