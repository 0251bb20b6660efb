package io.flusslite.server.remote;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

class S3StoreTest extends RemoteStoreContract {
    private final TestS3 s3 = new TestS3();

    @Override
    RemoteStore open() {
        return s3.open();
    }

    @ParameterizedTest
    @ValueSource(ints = {2 * S3Store.PART_BYTES, S3Store.PART_BYTES + 1})
    void movesALargeFileInParts(int size) throws IOException {
        Path file = Files.write(local.resolve("expected"), bytes(size));

        store.upload(stream(size), size, "large");
        store.download("large", local.resolve("copy"));

        assertThat(Files.mismatch(file, local.resolve("copy"))).isEqualTo(-1);
        String tag =
                s3.call(
                        client ->
                                client.headObject(
                                                head ->
                                                        head.bucket(s3.bucket())
                                                                .key("remote/large"))
                                        .eTag());
        assertThat(tag).as("the tag of an object of two parts").contains("-2");
    }

    @Test
    void listsAndDeletesMoreThanAPage() throws Exception {
        List<String> keys = IntStream.range(0, 1_010).mapToObj("many/%04d"::formatted).toList();
        inParallel(
                keys.stream()
                        .<Callable<Void>>map(
                                key ->
                                        () -> {
                                            store.write(key, bytes(1));
                                            return null;
                                        })
                        .toList());

        assertThat(keys("", 5_000)).isEqualTo(keys);
        assertThat(keys("many/0001", 1_005)).isEqualTo(keys.subList(2, 1_007));
        store.deleteAll("many");
        assertThat(s3.keys()).isEmpty();
    }

    @Test
    void keepsToItsPrefixAndSkipsFolderMarkers() throws IOException {
        for (String key : List.of("remote-2/a", "remote/a/", "remote0", "z")) {
            s3.call(
                    client ->
                            client.putObject(
                                    put -> put.bucket(s3.bucket()).key(key), RequestBody.empty()));
        }
        store.write("b", bytes(1));

        assertThat(keys("", 1)).containsExactly("b");
        assertThat(keys("b", 10)).isEmpty();
        assertThat(store.locate("b")).hasToString("s3://" + s3.bucket() + "/remote/b");
    }

    @Test
    void canUseAWholeBucket() throws IOException {
        try (RemoteStore whole =
                RemoteStores.open(
                        RemoteStores.parseRoot("s3://" + s3.bucket()), s3.options(s3.port()))) {
            whole.write("a/b", bytes(1));

            assertThat(s3.keys()).containsExactly("a/b");
            assertThat(whole.list("", 10))
                    .extracting(RemoteStore.Listed::key)
                    .containsExactly("a/b");
        }
    }
}
