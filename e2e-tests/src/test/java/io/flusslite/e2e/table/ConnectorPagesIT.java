package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import javax.tools.ToolProvider;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Keeps docs/sql.md and docs/datastream.md true. */
class ConnectorPagesIT {
    @RegisterExtension final Testbed bed = new Testbed();

    @Test
    void theExamplesRun(@TempDir Path folder) throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        String[] statements =
                example("sql.md", "sql")
                        .replace(
                                "127.0.0.1:9123'",
                                bed.bootstrapServers()
                                        + "', 'default-database' = '"
                                        + bed.database()
                                        + "'")
                        .split(";\\s*");
        run(sql, Arrays.copyOf(statements, statements.length - 1));
        assertThat(rows(sql, statements[statements.length - 1]))
                .containsExactly("+I[1, north, 1.900]");

        run(sql, "CREATE TABLE prices (id BIGINT, price DECIMAL(9, 2))");
        Path source =
                Files.writeString(
                        folder.resolve("CopyPrices.java"), example("datastream.md", "java"));
        assertThat(
                        ToolProvider.getSystemJavaCompiler()
                                .run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        TestStreamEnvironment.setAsContext(bed.cluster(), 2);
        try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            String[] arguments = {bed.bootstrapServers(), bed.database()};
            loader.loadClass("CopyPrices")
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) arguments);
        } finally {
            TestStreamEnvironment.unsetAsContext();
        }
        assertThat(new Tables(bed).log("prices")).containsExactly("+I[1, 9.50]");
    }

    private static String example(String page, String language) throws IOException {
        return page(page).split("```" + language + "\n")[1].split("```")[0];
    }

    private static String page(String name) throws IOException {
        return Files.readString(Path.of("..", "docs", name));
    }
}
