package io.flusslite.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.Admin;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.server.WordTable;
import io.flusslite.server.node.TestNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestCommandTest {
    private static final String FILE =
            """
            {"version":1,"database":"db","table":"bücher","partition_name":"eu","table_id":7,"partition_id":2,
             "bucket_id":3,"remote_log_segments":[
              {"segment_id":"a","start_offset":0,"end_offset":10,"logical_end_offset":5,
               "max_timestamp":1000,"size_in_bytes":100},
              {"segment_id":"b\\u001b","start_offset":5,"end_offset":20,"max_timestamp":-1,"size_in_bytes":2048},
              {"segment_id":"c","start_offset":25,"end_offset":30,"max_timestamp":3000,"size_in_bytes":1}]}
            """;

    @TempDir Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
    void showsAFileHoweverItWasSaved(String charset) throws IOException {
        for (String text : List.of(FILE, "\uFEFF" + FILE.replace("\n", "\r\n"))) {
            assertThat(show(0, save(text.getBytes(charset))).lines())
                    .containsExactly(
                            "db.bücher, partition eu, bucket 3: offsets [0,30), 3 segments, 1 gap, highest copied end offset 30",
                            "SEGMENT  PHYSICAL  LOGICAL  MAX TIMESTAMP         SIZE",
                            "a        [0,10)    [0,5)    1970-01-01T00:00:01Z  100 B",
                            "b?       [5,20)    [5,20)   -                     2.0 KiB",
                            "GAP      -         [20,25)  -                     -",
                            "c        [25,30)   [25,30)  1970-01-01T00:00:03Z  1 B");
        }
    }

    @Test
    void theJsonImpliesNothing() throws IOException {
        assertThat(show(0, save(FILE.getBytes(UTF_8)), "--json"))
                .hasLineCount(1)
                .contains(
                        """
                        "bucket_id":3,"start_offset":0,"end_offset":30,"highest_copied_end_offset":30,"segments":[\
                        {"segment_id":"a","start_offset":0,"end_offset":10,"logical_start_offset":0,\
                        "logical_end_offset":5,"max_timestamp":1000,"size_in_bytes":100},""")
                .endsWith("\"gaps\":[{\"start_offset\":20,\"end_offset\":25}]}");

        String expired =
                save(
                        """
                {"version":1,"database":"db","table":"t","table_id":7,"bucket_id":0,
                 "highest_copied_end_offset":20,"remote_log_segments":[]}"""
                                .getBytes(UTF_8));
        assertThat(show(0, expired))
                .isEqualTo("db.t, bucket 0: no segments, highest copied end offset 20");
        assertThat(show(0, expired, "--json"))
                .endsWith(
                        """
                "start_offset":-1,"end_offset":-1,"highest_copied_end_offset":20,"segments":[],"gaps":[]}""");
    }

    @Test
    void aFileThatCannotBeReadIsRefusedWithTheReason() throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write(FILE.getBytes(UTF_8));
        }
        assertThat(show(1, save(packed.toByteArray()))).contains("gzip");
        assertThat(show(1, save(FILE.getBytes(StandardCharsets.ISO_8859_1))))
                .contains("Invalid UTF-8");
        assertThat(show(1, save(new byte[0]))).contains("is empty");
        assertThat(show(1, folder.toString())).contains("is a folder");
        assertThat(show(1, folder.resolve("none.json").toString())).contains("There is no file");
        assertThat(show(1, save(FILE.getBytes(UTF_8)), "--bucket", "0"))
                .contains("holds one bucket");
    }

    @Test
    void showsEachBucketOfATable() {
        try (TestNode node =
                new TestNode(
                        folder,
                        "log.segment.roll-age=1s",
                        "remote.log.task-interval-duration=100ms")) {
            String server = "--bootstrap=" + node.address();
            node.create(WordTable.PLAIN);
            node.write(0, 10, "word");
            TestNode.eventually(
                    () ->
                            assertThat(show(0, "fluss.words", server))
                                    .startsWith("fluss.words, bucket 0: offsets [0,10), "));
            assertThat(show(1, "fluss.words", server, "--bucket=1")).contains("buckets are 0 to 0");
            assertThat(show(1, "fluss.words", server, "--partition=1")).contains("not partitioned");
            assertThat(show(1, "fluss.none", server))
                    .contains("There is no file fluss.none", "table");

            Admin admin = node.client().admin();
            TableInfo table =
                    admin.createTable(
                            new TablePath("fluss", "parts"),
                            new TableDefinition(
                                    WordTable.PLAIN,
                                    List.of("id"),
                                    Map.of("bucket.num", "2"),
                                    Optional.empty(),
                                    Map.of()));
            assertThat(show(0, "fluss.parts", server)).isEqualTo("fluss.parts has no partitions.");
            admin.createPartition(table, List.of("7"));
            admin.createPartition(table, List.of("8"));
            assertThat(show(0, "fluss.parts", server, "--json").lines())
                    .hasSize(4)
                    .allMatch(
                            line ->
                                    line.contains(
                                            "\"end_offset\":-1,\"highest_copied_end_offset\":-1"));
            for (String partition : List.of("--partition=007", "--partition=id=7")) {
                assertThat(show(0, "fluss.parts", server, partition, "--bucket=1"))
                        .isEqualTo(
                                "fluss.parts, partition 7, bucket 1: no segments, nothing copied yet");
            }
            assertThat(show(1, "fluss.parts", server, "--partition=9")).contains("no partition 9");
        }
    }

    private String save(byte[] bytes) throws IOException {
        return Files.write(folder.resolve("saved.manifest"), bytes).toString();
    }

    private static String show(int status, String... arguments) {
        return Commands.run(status, List.of("manifest", "show"), List.of(arguments));
    }
}
