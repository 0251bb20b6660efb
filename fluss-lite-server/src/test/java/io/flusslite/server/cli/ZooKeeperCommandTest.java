package io.flusslite.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only refusals: a ZooKeeper that starts keeps its JVM, so the end-to-end tests run that. */
class ZooKeeperCommandTest {
    @TempDir Path folder;

    @Test
    void aWrongPortIsOneLine() throws IOException {
        assertThat(refusal(70_000))
                .isEqualTo("fluss-lite: --port must be from 0 to 65535, not 70000.");
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            assertThat(refusal(taken.getLocalPort()))
                    .contains(":" + taken.getLocalPort(), "--port")
                    .hasLineCount(1);
        }
    }

    private String refusal(int port) {
        return Commands.run(
                1,
                List.of("zookeeper"),
                List.of("--data-dir", folder.toString(), "--port", "" + port));
    }
}
