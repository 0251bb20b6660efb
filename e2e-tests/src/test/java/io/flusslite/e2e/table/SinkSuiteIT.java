package io.flusslite.e2e.table;

import io.flusslite.client.Admin;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.type.DataType;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.sink.FlussLiteSink;
import java.net.URL;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.testframe.environment.MiniClusterTestEnvironment;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemDataReader;
import org.apache.flink.connector.testframe.external.sink.DataStreamSinkV2ExternalContext;
import org.apache.flink.connector.testframe.external.sink.TestingSinkSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SinkTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Flink's own tests for a sink, under both guarantees. */
class SinkSuiteIT extends SinkTestSuiteBase<String> {
    @RegisterExtension final Testbed bed = new Testbed();

    @TestEnv
    final MiniClusterTestEnvironment flink =
            new MiniClusterTestEnvironment(
                    new MiniClusterResourceConfiguration.Builder()
                            .setConfiguration(clusterOptions())
                            .setNumberSlotsPerTaskManager(6)
                            .build());

    @TestSemantics
    final CheckpointingMode[] semantics = {
        CheckpointingMode.EXACTLY_ONCE, CheckpointingMode.AT_LEAST_ONCE
    };

    @TestContext final ExternalContextFactory<Words> logTable = test -> new Words();

    private static Configuration clusterOptions() {
        Configuration options = Testbed.onLoopback();
        options.setString("metrics.fetcher.update-interval", "200ms");
        return options;
    }

    private final class Words implements DataStreamSinkV2ExternalContext<String> {
        @Override
        public Sink<String> createSink(TestingSinkSettings settings) {
            Admin admin = bed.client().admin();
            if (admin.findTable(bed.path("words")).isEmpty()) {
                admin.createTable(
                        bed.path("words"),
                        TableDefinition.of(
                                Schema.builder().column("word", DataType.STRING).build(),
                                Map.of("bucket.num", "3")));
            }
            return FlussLiteSink.<String>builder()
                    .setBootstrapServers(bed.bootstrapServers())
                    .setDatabase(bed.database())
                    .setTable("words")
                    .setOption("sink.delivery-guarantee", settings.getCheckpointingMode().name())
                    .setSerializationSchema(word -> GenericRowData.of(StringData.fromString(word)))
                    .build();
        }

        @Override
        public ExternalSystemDataReader<String> createSinkDataReader(TestingSinkSettings settings) {
            return new ExternalSystemDataReader<>() {
                private final List<String> returned = new ArrayList<>();

                @Override
                public List<String> poll(Duration timeout) {
                    List<String> fresh =
                            new ArrayList<>(
                                    bed.lite().table(bed.path("words").toString()).rows().stream()
                                            .map(row -> row.<String>getFieldAs(0))
                                            .toList());
                    returned.forEach(fresh::remove);
                    returned.addAll(fresh);
                    return fresh;
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public List<String> generateTestData(TestingSinkSettings settings, long seed) {
            return new Random(seed).longs(100).mapToObj(Long::toString).toList();
        }

        @Override
        public TypeInformation<String> getProducedType() {
            return Types.STRING;
        }

        @Override
        public List<URL> getConnectorJarPaths() {
            return List.of();
        }

        @Override
        public void close() {}

        @Override
        public String toString() {
            return "log table";
        }
    }
}
