package io.flusslite.server.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.config.Option;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemoteStoresTest {
    @TempDir Path folder;

    @ParameterizedTest
    @CsvSource({
        "/a/b/../c/,        file:///a/c/name",
        "/a b/50%,          file:///a%20b/50%25/name",
        "file:/a,           file:///a/name",
        "file:///a b/c%20d, file:///a%20b/c%20d/name",
        "s3://bucket,       s3://bucket/name",
        "s3://bucket/,      s3://bucket/name",
        "s3://my_b.1/a/b c/, s3://my_b.1/a/b%20c/name"
    })
    void parsesARoot(String text, String child) {
        assertThat(RemoteStores.child(RemoteStores.parseRoot(text), "name")).hasToString(child);
    }

    @ParameterizedTest
    @CsvSource({
        "hdfs://host/a,         s3://bucket/prefix",
        "s3://,                 s3://bucket/prefix",
        "s3:/bucket,            s3://bucket/prefix",
        "s3://bucket/a//b,      s3://bucket/prefix",
        "s3://bucket/../b,      s3://bucket/prefix",
        "s3://host:9000/bucket, s3.endpoint",
        "file://relative/a,     file:///absolute/path",
        "file:relative,         file:///absolute/path"
    })
    void refusesAnyOtherRoot(String text, String hint) {
        assertThatThrownBy(() -> RemoteStores.parseRoot(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(hint);
    }

    @Test
    void namesTheOptionOfAnUnusableFolder() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));

        assertThatThrownBy(() -> RemoteStores.open(file.toUri(), Map.of()))
                .isInstanceOf(FlussLiteException.class)
                .hasMessageContainingAll(file.toString(), "remote.data.dir");
    }

    @Test
    void opensAFolderWithoutTheAwsSdk() throws Exception {
        URL[] withoutSdk =
                Stream.of(RemoteStores.class, Option.class)
                        .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                        .toArray(URL[]::new);
        try (URLClassLoader loader =
                new URLClassLoader(withoutSdk, ClassLoader.getPlatformClassLoader())) {
            Object store =
                    loader.loadClass(RemoteStores.class.getName())
                            .getMethod("open", URI.class, Map.class)
                            .invoke(null, folder.toUri(), Map.of());

            assertThat(store.getClass().getName()).isEqualTo(FolderStore.class.getName());
        }
    }

    @Test
    void takesHadoopsSpellingsAndNeverPrintsAKey() {
        S3Settings dashed =
                S3Settings.from(
                        Map.of(
                                "s3.access-key",
                                "key-1",
                                "s3.secret-key",
                                "key-2",
                                "s3.path-style-access",
                                "true"));
        S3Settings dotted =
                S3Settings.from(
                        Map.of(
                                "s3.access.key",
                                "key-1",
                                "s3.secret.key",
                                "key-2",
                                "s3.path.style.access",
                                "true"));

        assertThat(dotted).isEqualTo(dashed);
        assertThat(dotted.pathStyle()).isTrue();
        assertThat(dotted.keys()).contains(new S3Settings.Keys("key-1", "key-2"));
        assertThat(dotted.toString()).doesNotContain("key-");
    }

    @Test
    void refusesSettingsThatCannotBeMeant() {
        assertThatThrownBy(() -> S3Settings.from(Map.of("s3.secret-key", "key-2")))
                .hasMessageContaining("Set both 's3.access-key' and 's3.secret-key'");
        assertThatThrownBy(
                        () ->
                                S3Settings.from(
                                        Map.of("s3.secret-key", "key-2", "s3.secret.key", "key-3")))
                .hasMessageContaining("values differ")
                .hasMessageNotContaining("key-2");
        assertThatThrownBy(() -> S3Settings.from(Map.of("s3.endpoint", "ftp://127.0.0.1")))
                .hasMessageContainingAll("s3.endpoint", "http://host:9000");
    }

    @Test
    void anEndpointWithoutASchemeIsHttps() {
        assertThat(S3Settings.from(Map.of("s3.endpoint", "127.0.0.1:9000")).endpoint())
                .contains(URI.create("https://127.0.0.1:9000"));
    }
}
