package io.flusslite.flink.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlinkFilesTest {
    @Test
    void readsFromAPosition(@TempDir Path folder) throws IOException {
        Path object = Files.writeString(folder.resolve("a b%20#c.log"), "0123456789");
        try (InputStream in = new FlinkFiles().open(object.toUri(), 7)) {
            assertThat(in).hasContent("789");
        }
    }

    @Test
    void aMissingPluginIsNamedWithTheWayAroundIt() {
        // This class path has no file system for S3, so nothing is contacted.
        assertThatThrownBy(() -> new FlinkFiles().open(URI.create("s3://archive/a.log"), 0))
                .isInstanceOf(FlussLiteException.class)
                .hasMessageContainingAll(
                        "no file system for 's3'", "s3://archive/a.log", "scan.remote.direct-read");
    }
}
