package io.flusslite.server.remote;

import static io.flusslite.server.remote.RemoteStoreContract.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class S3FaultsTest {
    private static final int ALWAYS = Integer.MAX_VALUE;
    private static final int TWO_PARTS = S3Store.PART_BYTES + 1;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final TestS3 s3 = new TestS3();
    @TempDir Path local;
    private FaultyProxy proxy;
    private RemoteStore store;

    @BeforeEach
    void open() throws IOException {
        proxy = new FaultyProxy(s3.port());
        store = RemoteStores.open(s3.root(), s3.options(proxy.port()));
    }

    @AfterEach
    void close() throws IOException {
        store.close();
        proxy.close();
    }

    @Test
    void retriesAWriteThatIsCutThrottledOrUnanswered() throws IOException {
        proxy.spoil("PUT", 1, FaultyProxy.CUT_REQUEST);
        proxy.spoil("PUT", 1, FaultyProxy.error(503, "SlowDown"));
        proxy.spoil("PUT", 1, FaultyProxy.LOSE_REPLY);

        store.write("a", bytes(100_000));

        assertThat(proxy.count("PUT")).isEqualTo(4);
        assertThat(store.read("a")).isEqualTo(bytes(100_000));
    }

    @Test
    void retriesABodyThatBreaksOff() throws IOException {
        byte[] content = bytes(100_000);
        store.write("a", content);

        proxy.spoil("GET", 2, FaultyProxy.CUT_REPLY);
        assertThat(store.read("a")).isEqualTo(content);
        proxy.spoil("GET", 1, FaultyProxy.CUT_REPLY);
        assertThat(store.read("a", 5, 90_000)).isEqualTo(Arrays.copyOfRange(content, 5, 90_005));

        assertThat(proxy.count("GET")).isEqualTo(5);
    }

    @Test
    void aBodyThatAlwaysBreaksOffIsNoShortObjectAndLeavesNoFile() throws IOException {
        store.write("a", bytes(100_000));
        proxy.spoil("GET", ALWAYS, FaultyProxy.CUT_REPLY);

        assertFails(() -> store.download("a", local.resolve("copy")))
                .hasMessageContaining("unreachable");

        assertThat(proxy.count("GET")).isEqualTo(S3Calls.MAX_ATTEMPTS);
        assertThat(local).isEmptyDirectory();
    }

    @Test
    void aListingThatCannotGoOnFailsAndDoesNotLoop() {
        proxy.spoil(
                "GET",
                ALWAYS,
                FaultyProxy.answer(
                        200,
                        "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"));

        assertFails(() -> store.list("", 10)).hasMessageContaining("ListObjectsV2");
        assertFails(() -> store.deleteAll("a")).hasMessageContaining("ListObjectsV2");
    }

    @Test
    void repeatsOnlyThePartThatWasCut() throws IOException {
        proxy.spoil("partNumber=1", 1, FaultyProxy.CUT_REQUEST);

        uploadTwoParts(store);
        proxy.spoil("GET", 1, FaultyProxy.CUT_REPLY);
        store.download("large", local.resolve("copy"));

        assertThat(proxy.count("partNumber=1")).isEqualTo(2);
        assertThat(proxy.count("partNumber=2")).isEqualTo(1);
        assertThat(proxy.count("GET")).isEqualTo(3);
        assertThat(Arrays.mismatch(Files.readAllBytes(local.resolve("copy")), bytes(TWO_PARTS)))
                .isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"partNumber=2", "POST .*uploadId"})
    void abortsAnUploadThatFails(String step) {
        proxy.spoil(step, ALWAYS, FaultyProxy.error(403, "AccessDenied"));

        assertFails(() -> uploadTwoParts(store)).hasMessageContaining("denied");

        assertNothingIsLeft();
    }

    @Test
    void anInterruptEndsAStalledUploadAndAbortsIt() throws Exception {
        proxy.spoil("partNumber=2", ALWAYS, FaultyProxy.SILENCE);
        FutureTask<Boolean> upload =
                new FutureTask<>(
                        () -> {
                            assertThatThrownBy(() -> uploadTwoParts(store))
                                    .isInstanceOf(InterruptedIOException.class);
                            return Thread.interrupted();
                        });
        Thread uploader = new Thread(upload);
        uploader.start();
        await().atMost(PATIENCE).until(() -> proxy.count("partNumber=2") == 1);

        uploader.interrupt();

        assertThat(upload.get(S3Calls.SILENCE_LIMIT.toSeconds() / 2, TimeUnit.SECONDS))
                .as("still interrupted")
                .isTrue();
        assertNothingIsLeft();
    }

    @Test
    void closingEndsAStalledCall() throws Exception {
        proxy.spoil("GET", ALWAYS, FaultyProxy.SILENCE);
        CompletableFuture<Void> read =
                CompletableFuture.runAsync(
                        () -> assertFails(() -> store.read("a")).hasMessageContaining("closed"));
        await().atMost(PATIENCE).until(() -> proxy.count("GET") == 1);

        store.close();

        read.get(S3Calls.SILENCE_LIMIT.toSeconds() / 2, TimeUnit.SECONDS);
        assertFails(() -> store.read("a")).hasMessageContaining("closed");
    }

    @Test
    void givesUpOnASilentService() throws IOException {
        proxy.spoil("", ALWAYS, FaultyProxy.SILENCE);
        S3Calls impatient =
                new S3Calls(S3Settings.from(s3.options(proxy.port())), Duration.ofMillis(200));
        try (RemoteStore silent = new S3Store(s3.root(), impatient)) {
            assertFails(() -> silent.read("a")).hasMessageContainingAll("unreachable", "Timeout");
        }
    }

    @Test
    void opensWhileS3IsDownAndThenNamesTheEndpoint() throws IOException {
        proxy.spoil("", ALWAYS, exchange -> {});

        assertThat(proxy.count("")).isZero();
        assertFails(() -> store.list("", 1))
                .hasMessageContainingAll("127.0.0.1:" + proxy.port(), "unreachable", "s3.endpoint");
    }

    @Test
    void aMissingBucketIsNoMissingObject() throws IOException {
        s3.call(client -> client.deleteBucket(delete -> delete.bucket(s3.bucket())));
        try (RemoteStore direct = s3.open()) {
            List<ThrowingCallable> calls =
                    List.of(
                            () -> direct.read("a"),
                            () -> direct.download("a", local.resolve("copy")),
                            () -> direct.write("a", bytes(1)),
                            () -> direct.write("a", bytes(S3Store.PART_BYTES)),
                            () -> uploadTwoParts(direct),
                            () -> direct.deleteAll("a"),
                            () -> direct.list("", 1));
            for (ThrowingCallable call : calls) {
                assertFails(call)
                        .hasMessageContainingAll(
                                "'" + s3.bucket() + "' does not exist", "remote.data.dir");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"s3.access-key, 1", "s3.secret-key, 1", "s3.secret-key, 8000000"})
    void namesWrongCredentialsWithoutShowingThem(String option, int size) throws IOException {
        Map<String, String> options = s3.options(s3.port());
        options.put(option, "mistyped");
        try (RemoteStore refused = RemoteStores.open(s3.root(), options)) {
            assertFails(() -> refused.write("a", bytes(size)))
                    .hasMessageContaining(option)
                    .hasMessageNotContaining("mistyped");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            403 | AccessDenied                 | access is denied. Allow the server's credentials s3:GetObject
            301 | PermanentRedirect            | Set s3.region to eu-west-1
            400 | AuthorizationHeaderMalformed | Set s3.region to eu-west-1
            404 | NotAnS3Code                  | NotAnS3Code (Why). Check s3.endpoint
            500 | InternalError                | InternalError (Why). If this lasts
            """)
    void namesTheFixForARefusal(int status, String code, String expected) {
        proxy.spoil("", ALWAYS, FaultyProxy.error(status, code, "x-amz-bucket-region: eu-west-1"));

        assertFails(() -> store.read("a")).hasMessageContainingAll("/remote/a", expected);
    }

    @Test
    void refusesTheWholeObjectInPlaceOfARange() {
        proxy.spoil("GET", ALWAYS, FaultyProxy.answer(200, "abcdef"));

        assertFails(() -> store.read("a", 2, 2)).hasMessageContaining("does not serve byte ranges");
    }

    @Test
    void noticesAKeyThatABatchDidNotDelete() throws IOException {
        store.write("a/b", bytes(1));
        proxy.spoil(
                "POST .*delete",
                1,
                FaultyProxy.answer(
                        200,
                        "<DeleteResult><Error><Key>remote/a/b</Key><Code>AccessDenied</Code></Error></DeleteResult>"));

        assertFails(() -> store.deleteAll("a"))
                .hasMessageContainingAll("remote/a/b", "AccessDenied", "s3:DeleteObject");

        store.deleteAll("a");
        assertThat(s3.keys()).isEmpty();
    }

    /** Fails with a plain IOException that names the place and shows no key. */
    private AbstractThrowableAssert<?, ? extends Throwable> assertFails(ThrowingCallable call) {
        return assertThatThrownBy(call)
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContaining(s3.root().toString())
                .hasMessageNotContainingAny(TestS3.ACCESS_KEY, TestS3.SECRET_KEY);
    }

    private void assertNothingIsLeft() {
        assertThat(proxy.count("partNumber=1")).isPositive();
        await().atMost(PATIENCE)
                .until(
                        () ->
                                s3.call(
                                        client ->
                                                client.listMultipartUploads(
                                                                list -> list.bucket(s3.bucket()))
                                                        .uploads()),
                        List::isEmpty);
        assertThat(s3.keys()).isEmpty();
    }

    private static void uploadTwoParts(RemoteStore to) throws IOException {
        to.upload(RemoteStoreContract.stream(TWO_PARTS), TWO_PARTS, "large");
    }
}
