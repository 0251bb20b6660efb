package io.flusslite.flink.job;

import io.flusslite.client.ClientOptions;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.lineage.DatasetSchemaFacet;
import org.apache.flink.streaming.api.lineage.DatasetSchemaField;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDatasetFacet;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;

/** What a source or sink tells Flink's lineage listeners of its table. */
public final class TableLineage {
    private static final String SCHEMA_FACET = "schema";

    private record Dataset(String name, String namespace, Map<String, LineageDatasetFacet> facets)
            implements LineageDataset {}

    private record Vertex(List<LineageDataset> datasets) implements LineageVertex {}

    private record SourceVertex(List<LineageDataset> datasets, Boundedness boundedness)
            implements SourceLineageVertex {}

    private record SchemaField(String name, String type) implements DatasetSchemaField<String> {}

    private record SchemaFacet(List<Column> columns) implements DatasetSchemaFacet {
        @Override
        public String name() {
            return SCHEMA_FACET;
        }

        @Override
        @SuppressWarnings("unchecked") // Flink lets the caller choose T. Here it is SQL text.
        public <T> Map<String, DatasetSchemaField<T>> fields() {
            Map<String, DatasetSchemaField<T>> fields = new LinkedHashMap<>();
            for (Column column : columns) {
                DatasetSchemaField<?> field =
                        new SchemaField(column.name(), column.type().toString());
                fields.put(column.name(), (DatasetSchemaField<T>) field);
            }
            return fields;
        }
    }

    private TableLineage() {}

    public static LineageVertex ofSource(
            TableInfo table, Map<String, String> options, Boundedness boundedness) {
        return new SourceVertex(datasets(table, options), boundedness);
    }

    public static LineageVertex ofSink(TableInfo table, Map<String, String> options) {
        return new Vertex(datasets(table, options));
    }

    private static List<LineageDataset> datasets(TableInfo table, Map<String, String> options) {
        return List.of(
                new Dataset(
                        table.path().toString(),
                        namespace(options),
                        Map.of(SCHEMA_FACET, new SchemaFacet(table.schema().columns()))));
    }

    /** One server, so that it is a URI; the least, so that their order does not matter. */
    private static String namespace(Map<String, String> options) {
        return "fluss-lite://"
                + ClientOptions.BOOTSTRAP_SERVERS.get(options).stream()
                        .map(Object::toString)
                        .min(Comparator.naturalOrder())
                        .orElseThrow();
    }
}
