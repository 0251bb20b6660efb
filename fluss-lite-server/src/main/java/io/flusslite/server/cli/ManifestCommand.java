package io.flusslite.server.cli;

import io.flusslite.client.Admin;
import io.flusslite.client.FlussLiteClient;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.manifest.Manifest;
import io.flusslite.common.manifest.ManifestJson;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.PartitionValues;
import io.flusslite.common.table.TableInfo;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Looks inside the remote log. */
@Command(
        name = "manifest",
        description = "Show which remote segments make up a log.",
        subcommands = ManifestCommand.Show.class)
final class ManifestCommand {
    /** About 200,000 segments, which the launcher's heap holds with room to spare. */
    private static final int MAX_FILE_BYTES = 32 << 20;

    private ManifestCommand() {}

    @Command(
            name = "show",
            description =
                    "Show a manifest's segments, with their physical and logical ranges, and any gap.",
            footer = {
                "fluss-lite manifest show shop.orders",
                "fluss-lite manifest show shop.orders --partition day=2025-03-01 --bucket 0",
                "fluss-lite manifest show ./copied.manifest --json    # a line for each bucket"
            })
    static final class Show implements Runnable {
        @CommandLine.Mixin private Bootstrap bootstrap = new Bootstrap();
        @CommandLine.Mixin private Output output = new Output();

        @CommandLine.Parameters(
                paramLabel = "FILE|TABLE",
                description =
                        "A manifest file of fluss-lite or Apache Fluss, which needs no server; or else DATABASE.TABLE.")
        private String target = "";

        @CommandLine.Option(
                names = "--bucket",
                paramLabel = "N",
                description = "Only this bucket of the table.")
        private @Nullable Integer bucket;

        @CommandLine.Option(
                names = "--partition",
                paramLabel = "[COLUMN=]VALUE",
                description = "Only partitions with this value. Repeat it for more columns.")
        private List<String> partition = new ArrayList<>();

        private boolean printed;

        @Override
        public void run() {
            Path file = Path.of(target);
            // Only in backquotes is a slash part of a table's name.
            if (Files.exists(file) || (target.contains("/") && !target.contains("`"))) {
                showFile(file);
            } else {
                showTable();
            }
        }

        private void showFile(Path file) {
            if (bucket != null || !partition.isEmpty()) {
                throw FlussLiteException.invalid(
                        "%s is a file, which holds one bucket. Remove --bucket and --partition.",
                        file);
            }
            print(ManifestJson.read(read(file), file.toString()));
        }

        private void showTable() {
            try (FlussLiteClient client = bootstrap.connectBriefly()) {
                Admin admin = client.admin();
                TableInfo table = find(admin);
                if (bucket != null && (bucket < 0 || bucket >= table.bucketCount())) {
                    throw FlussLiteException.invalid(
                            "%s has no bucket %d. Its buckets are 0 to %d.",
                            table.path(), bucket, table.bucketCount() - 1);
                }
                for (Partition chosen : choose(table, admin.partitions(table))) {
                    table.buckets(chosen.id()).stream()
                            .filter(id -> bucket == null || id.bucket() == bucket)
                            .forEach(id -> print(admin.manifest(id)));
                }
                if (!printed && !output.isJson()) {
                    output.println(table.path() + " has no partitions.");
                }
            }
        }

        /** The user may have meant a file, so a failure speaks of both. */
        private TableInfo find(Admin admin) {
            try {
                return Tables.require(admin, target);
            } catch (FlussLiteException e) {
                throw e.during("There is no file " + target + ", and it cannot be read as a table");
            }
        }

        private List<Partition> choose(TableInfo table, List<Partition> all) {
            List<Partition> chosen = all;
            for (String condition : partition) {
                chosen = chosen.stream().filter(matcher(table, condition)).toList();
            }
            if (chosen.isEmpty() && !partition.isEmpty()) {
                throw FlussLiteException.of(
                        ErrorCode.PARTITION_NOT_FOUND,
                        "%s has no partition %s.",
                        table.path(),
                        String.join(", ", partition));
            }
            return chosen;
        }

        private void print(Manifest manifest) {
            if (printed && !output.isJson()) {
                output.println("");
            }
            output.print(ManifestReport.shown(manifest), () -> ManifestReport.text(manifest));
            printed = true;
        }
    }

    private static Predicate<Partition> matcher(TableInfo table, String condition) {
        List<String> key = table.definition().partitionKey();
        if (key.isEmpty()) {
            throw FlussLiteException.invalid(
                    "%s is not partitioned. Remove --partition.", table.path());
        }
        String[] parts = condition.split("=", 2);
        boolean named = parts.length == 2 && key.contains(parts[0]);
        if (!named && key.size() > 1) {
            throw FlussLiteException.invalid(
                    "Write --partition COLUMN=VALUE, with one of the columns %s, not '%s'.",
                    key, condition);
        }
        int position = named ? key.indexOf(parts[0]) : 0;
        String value =
                PartitionValues.canonical(
                        table.schema().select(key).get(position), named ? parts[1] : condition);
        return partition -> partition.values().get(position).equals(value);
    }

    private static byte[] read(Path file) {
        if (Files.isDirectory(file)) {
            throw FlussLiteException.invalid("%s is a folder. Name a manifest file in it.", file);
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw FlussLiteException.of(
                        ErrorCode.LIMIT_EXCEEDED,
                        "%s is larger than 32mb, the limit for a manifest file.",
                        file);
            }
            if (bytes.length == 0) {
                throw FlussLiteException.invalid("%s is empty, so it is no manifest.", file);
            }
            if (bytes.length > 1 && bytes[0] == 0x1F && bytes[1] == (byte) 0x8B) {
                throw FlussLiteException.invalid(
                        "%s is compressed with gzip. Unpack it first.", file);
            }
            return bytes;
        } catch (NoSuchFileException e) {
            throw FlussLiteException.invalid(
                    "There is no file %s. A manifest in a remote store must be copied here first.",
                    file);
        } catch (IOException e) {
            throw FlussLiteException.invalid("Cannot read %s (%s).", file, e);
        }
    }
}
