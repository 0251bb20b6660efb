package io.flusslite.e2e.source;

import io.flusslite.client.Admin;
import io.flusslite.client.TableWriter;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.e2e.Testbed;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.FlussLiteSourceBuilder;
import io.flusslite.flink.source.OffsetsInitializer;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.testframe.environment.MiniClusterTestEnvironment;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemSplitDataWriter;
import org.apache.flink.connector.testframe.external.source.DataStreamSourceExternalContext;
import org.apache.flink.connector.testframe.external.source.TestingSourceSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SourceTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Flink's own tests for a source, on a log table and on a primary-key table. */
class SourceSuiteIT extends SourceTestSuiteBase<String> {
    @RegisterExtension final Testbed bed = new Testbed();

    /** A cluster of its own, since the suite ends its TaskManager. */
    @TestEnv
    final MiniClusterTestEnvironment flink =
            new MiniClusterTestEnvironment(
                    new MiniClusterResourceConfiguration.Builder()
                            .setConfiguration(clusterOptions())
                            .setNumberSlotsPerTaskManager(6)
                            .build());

    @TestSemantics final CheckpointingMode[] semantics = {CheckpointingMode.EXACTLY_ONCE};

    @TestContext final ExternalContextFactory<Partitions> logTable = test -> new Partitions("log");

    @TestContext
    final ExternalContextFactory<Partitions> keyedTable =
            test -> new Partitions("keyed", "part", "id");

    private static Configuration clusterOptions() {
        Configuration options = Testbed.onLoopback();
        options.setString("metrics.fetcher.update-interval", "200ms");
        return options;
    }

    /** A table in which each of the suite's splits is a partition of one bucket. */
    private final class Partitions implements DataStreamSourceExternalContext<String> {
        private final String name;
        private final Schema schema;
        private int partitions;
        private int rows;

        Partitions(String name, String... primaryKey) {
            this.name = name;
            schema = ModelTable.schema(primaryKey);
        }

        @Override
        public Source<String, ?, ?> createSource(TestingSourceSettings settings) {
            FlussLiteSourceBuilder<String> source =
                    FlussLiteSource.<String>builder()
                            .setBootstrapServers(bed.bootstrapServers())
                            .setDatabase(bed.database())
                            .setTable(table().path().table())
                            .setDeserializationSchema(new Labels());
            if (settings.getBoundedness() == Boundedness.BOUNDED) {
                source.setBounded(OffsetsInitializer.latest());
            }
            return source.build();
        }

        @Override
        public ExternalSystemSplitDataWriter<String> createSourceSplitDataWriter(
                TestingSourceSettings settings) {
            String part = "p" + partitions++;
            return new ExternalSystemSplitDataWriter<>() {
                @Override
                public void writeRecords(List<String> labels) {
                    write(part, labels);
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public List<String> generateTestData(TestingSourceSettings settings, int split, long seed) {
            return new Random(seed).longs(100).mapToObj(number -> split + ":" + number).toList();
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
            return name + " table";
        }

        /** Ids rise, so that a snapshot has the rows in the order in which they were written. */
        private void write(String part, List<String> labels) {
            try (TableWriter writer = bed.client().newWriter(table())) {
                Consumer<Object[]> put = schema.hasPrimaryKey() ? writer::upsert : writer::append;
                labels.forEach(label -> put.accept(new Object[] {label, rows++, part, ""}));
            }
        }

        /** Made on first use, since the suite makes its contexts before the test has a database. */
        private TableInfo table() {
            Admin admin = bed.client().admin();
            TableDefinition definition =
                    new TableDefinition(
                            schema, List.of("part"), Map.of(), Optional.empty(), Map.of());
            return admin.findTable(bed.path(name))
                    .orElseGet(() -> admin.createTable(bed.path(name), definition));
        }
    }

    private record Labels() implements FlussLiteDeserializationSchema<String> {
        @Override
        public TypeInformation<String> producedType(RowType rowType) {
            return Types.STRING;
        }

        @Override
        public String deserialize(RowData row) {
            return row.getString(0).toString();
        }
    }
}
