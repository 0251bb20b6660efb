package io.flusslite.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.client.TableWriter;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.type.DataType;
import io.flusslite.e2e.Testbed;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What only a real process shows of the commands: its environment, its locale and its pipes. */
class TableCommandsIT {
    @RegisterExtension final Testbed bed = new Testbed();
    @RegisterExtension final Terminal terminal = new Terminal();

    @Test
    void aScriptWithAnAsciiLocaleGetsItsRowsAndMayStopReading() throws Exception {
        Schema schema = Schema.builder().column("name", DataType.STRING).primaryKey("name").build();
        TableInfo table =
                bed.client()
                        .admin()
                        .createTable(
                                new TablePath(bed.database(), "names"),
                                TableDefinition.of(schema, Map.of()));
        try (TableWriter writer = bed.client().newWriter(table)) {
            writer.upsert("Zo\u00eb");
            IntStream.range(0, 10_000).forEach(i -> writer.upsert("more than a pipe holds " + i));
        }

        Terminal.Command script =
                terminal.start(
                        Path.of("bash"),
                        Map.of(
                                "FLUSS_LITE_NO_BUILD",
                                "1",
                                "FLUSS_LITE_BOOTSTRAP",
                                bed.bootstrapServers(),
                                "LC_ALL",
                                "C"),
                        "-euo",
                        "pipefail",
                        "-c",
                        """
                        "$0" get "$1" $'Zo\\xc3\\xab' --json
                        "$0" export "$1" | head -n 2
                        """,
                        Terminal.CHECKOUT.resolve("bin/fluss-lite").toString(),
                        table.path().toString());

        assertThat(script.succeeds().out()).isEqualTo("{\"name\":\"Zo\u00eb\"}\nname\nZo\u00eb\n");
        assertThat(script.err()).isEmpty();
    }
}
