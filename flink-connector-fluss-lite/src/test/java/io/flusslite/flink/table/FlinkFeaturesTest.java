package io.flusslite.flink.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.flink.source.reader.View;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle;
import org.junit.jupiter.api.Test;

class FlinkFeaturesTest {
    @Test
    void theTableSourceLoadsWhereFlinkHasNoLookupShuffle() throws Exception {
        URL connector = FlinkFeatures.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader older =
                new URLClassLoader(new URL[] {connector}, new WithoutShuffle())) {
            assertThat(newSource(older))
                    .isInstanceOf(LookupTableSource.class)
                    .isNotInstanceOf(SupportsLookupCustomShuffle.class);
        }
        assertThat(newSource(getClass().getClassLoader()))
                .isInstanceOf(SupportsLookupCustomShuffle.class);
    }

    /** A copy of a source for a table of one column, with the connector's classes from a loader. */
    private static Object newSource(ClassLoader loader) throws Exception {
        TableDefinition definition =
                TableDefinition.of(Schema.builder().column("id", DataType.INT).build(), Map.of());
        ResolvedCatalogTable declared =
                new ResolvedCatalogTable(
                        CatalogTable.newBuilder()
                                .schema(org.apache.flink.table.api.Schema.derived())
                                .build(),
                        ResolvedSchema.of(Column.physical("id", DataTypes.INT())));
        Constructor<?> table =
                loader.loadClass(DeclaredTable.class.getName()).getDeclaredConstructors()[0];
        table.setAccessible(true);
        Object rows = loader.loadClass(View.class.getName()).getField(View.ROWS.name()).get(null);
        Method of =
                loader.loadClass(FlussLiteTableSource.class.getName())
                        .getDeclaredMethod("of", table.getDeclaringClass(), ReadableConfig.class);
        of.setAccessible(true);
        TableInfo stored = new TableInfo(1, new TablePath("db", "t"), definition, 1, 0);
        return ((DynamicTableSource)
                        of.invoke(
                                null,
                                table.newInstance(declared, Map.of(), stored, rows),
                                new Configuration()))
                .copy();
    }

    /** Hides that interface, and the connector, which the child then loads anew. */
    private static final class WithoutShuffle extends ClassLoader {
        WithoutShuffle() {
            super(FlinkFeaturesTest.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.contains("SupportsLookupCustomShuffle")
                    || name.startsWith("io.flusslite.flink.")) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }
    }
}
