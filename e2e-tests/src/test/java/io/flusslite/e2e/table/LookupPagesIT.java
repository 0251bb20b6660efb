package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.rows;
import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.e2e.Testbed;
import io.flusslite.testkit.flink.Recording;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the sections on lookups of docs/sql.md and docs/datastream.md true. */
class LookupPagesIT {
    @RegisterExtension final Testbed bed = new Testbed();

    @Test
    void theSqlExamplesRun() throws Exception {
        assertThat(lastResult(bed.batchSql(2), "## Lookup joins"))
                .containsExactlyInAnyOrder(
                        "+I[mill, 1, 10]", "+I[mill, 2, 20]", "+I[farm, null, null]");
        assertThat(lastResult(bed.streamingSql(1), "### Delta joins"))
                .singleElement()
                .asString()
                .contains("DeltaJoin(");
    }

    @Test
    @SuppressWarnings("unchecked") // As the page declares it.
    void theAsyncFunctionRuns(@TempDir Path folder) throws Exception {
        run(
                bed.batchSql(1),
                "CREATE TABLE orders (id BIGINT, region STRING, price INT, PRIMARY KEY (id, region) NOT ENFORCED)");
        new Tables(bed).append("orders", 1L, "north", 9);
        Path source =
                Files.writeString(
                        folder.resolve("FindPrice.java"),
                        example("datastream.md", "## Lookups", "java"));
        assertThat(
                        ToolProvider.getSystemJavaCompiler()
                                .run(null, null, null, "-proc:none", source.toString()))
                .isZero();

        URL classes = folder.toUri().toURL();
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes})) {
            Thread.currentThread().setContextClassLoader(loader);
            var find =
                    (AsyncFunction<Long, String>)
                            loader.loadClass("FindPrice")
                                    .getConstructor(String.class, String.class)
                                    .newInstance(bed.bootstrapServers(), bed.database());
            StreamExecutionEnvironment env =
                    bed.env(
                            1,
                            new Configuration()
                                    .set(PipelineOptions.CLASSPATHS, List.of(classes.toString())));
            Recording<String> found =
                    bed.lite()
                            .record(
                                    AsyncDataStream.orderedWait(
                                            env.fromSequence(1, 2),
                                            find,
                                            3,
                                            TimeUnit.MINUTES,
                                            1000));
            bed.start(env).awaitFinished();
            assertThat(found.rows()).containsExactly("1: 9");
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
    }

    private static List<String> lastResult(TableEnvironment sql, String heading) throws Exception {
        String[] statements = example("sql.md", heading, "sql").split(";\\s*");
        run(sql, Arrays.copyOf(statements, statements.length - 1));
        return rows(sql, statements[statements.length - 1]);
    }

    private static String example(String page, String heading, String language) throws IOException {
        return page(page)
                .split(heading + "\n")[1]
                .split("```" + language + "\n")[1]
                .split("```")[0];
    }

    private static String page(String name) throws IOException {
        return Files.readString(Path.of("..", "docs", name));
    }
}
