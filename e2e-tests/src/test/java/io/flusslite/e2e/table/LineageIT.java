package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.flink.source.FlussLiteDeserializationSchema;
import io.flusslite.flink.source.FlussLiteSource;
import io.flusslite.flink.source.OffsetsInitializer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobStatusChangedListener;
import org.apache.flink.core.execution.JobStatusChangedListenerFactory;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.lineage.DatasetSchemaFacet;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageEdge;
import org.apache.flink.streaming.api.lineage.LineageGraph;
import org.apache.flink.streaming.runtime.execution.JobCreatedEvent;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Flink's own executor tells the listeners, so these jobs run on a cluster that it starts. */
class LineageIT {
    private static final BlockingQueue<LineageGraph> GRAPHS = new LinkedBlockingQueue<>();

    @RegisterExtension final Testbed bed = new Testbed();
    private final Tables tables = new Tables(bed);

    /** Flink makes it by name. */
    public static final class Listener implements JobStatusChangedListenerFactory {
        @Override
        public JobStatusChangedListener createListener(Context context) {
            return event -> {
                if (event instanceof JobCreatedEvent created) {
                    GRAPHS.add(created.lineageGraph());
                }
            };
        }
    }

    @Test
    void listenersLearnWhatAJobReadsAndWrites() throws Exception {
        run(bed.batchSql(1), "CREATE TABLE a (n INT NOT NULL, s STRING)", "CREATE TABLE b LIKE a");
        Configuration options = Testbed.onLoopback();
        options.setString("execution.job-status-changed-listeners", Listener.class.getName());
        StreamExecutionEnvironment env =
                StreamExecutionEnvironment.createLocalEnvironment(1, options);
        FlussLiteSource<Row> source =
                FlussLiteSource.<Row>builder()
                        .setBootstrapServers(bed.bootstrapServers())
                        .setDatabase(bed.database())
                        .setTable("a")
                        .setBounded(OffsetsInitializer.latest())
                        .setDeserializationSchema(FlussLiteDeserializationSchema.row())
                        .build();
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "a")
                .sinkTo(tables.sink("b").build());
        env.execute();

        List<LineageDataset> ends = endsOfNextJob();
        assertThat(ends)
                .extracting(LineageDataset::name)
                .containsExactly(bed.database() + ".a", bed.database() + ".b");
        for (LineageDataset table : ends) {
            assertThat(table.namespace()).isEqualTo("fluss-lite://" + bed.bootstrapServers());
            assertThat(
                            ((DatasetSchemaFacet) table.facets().get("schema"))
                                    .<String>fields()
                                    .values())
                    .map(field -> field.name() + " " + field.type())
                    .containsExactly("n INT NOT NULL", "s STRING");
        }

        options.setString("execution.runtime-mode", "batch");
        options.setString("parallelism.default", "1");
        run(sqlWith(options), "INSERT INTO a SELECT * FROM b");

        assertThat(endsOfNextJob())
                .extracting(LineageDataset::name)
                .containsExactly(
                        Testbed.CATALOG + "." + bed.path("b"),
                        Testbed.CATALOG + "." + bed.path("a"));
    }

    private TableEnvironment sqlWith(Configuration options) {
        TableEnvironment sql = TableEnvironment.create(options);
        sql.executeSql(
                "CREATE CATALOG `%s` WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '%s', 'default-database' = '%s')"
                        .formatted(Testbed.CATALOG, bed.bootstrapServers(), bed.database()));
        sql.useCatalog(Testbed.CATALOG);
        return sql;
    }

    private static List<LineageDataset> endsOfNextJob() {
        LineageGraph graph = Testbed.eventually().until(GRAPHS::poll, Objects::nonNull);
        assertThat(graph.relations()).hasSize(1);
        LineageEdge edge = graph.relations().get(0);
        return List.of(edge.source().datasets().get(0), edge.sink().datasets().get(0));
    }
}
