package io.flusslite.server.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * A new, empty S3 bucket. All buckets of a JVM are in one S3Proxy process on loopback, which holds
 * them in memory and ends with the JVM, however that ends.
 */
public final class TestS3 {
    static final String ACCESS_KEY = "test-access";
    static final String SECRET_KEY = "test-secret";

    private static final Pattern LISTENING =
            Pattern.compile("Started .*\\{127\\.0\\.0\\.1:(\\d+)}");

    /** The shell waits for the end of its input, which is a pipe from this JVM. */
    private static final String UNTIL_INPUT_ENDS = "\"$@\" & read -r _; kill -9 $!";

    private static Process process;
    private static int port;
    private static int buckets;

    private final String bucket;

    public TestS3() {
        synchronized (TestS3.class) {
            if (process == null) {
                start();
            }
            bucket = "bucket-" + buckets++;
        }
        call(s3 -> s3.createBucket(create -> create.bucket(bucket)));
    }

    /** The options of a server that stores here, as {@code key=value}, and then the others. */
    public String[] settings(String... others) {
        return Stream.concat(
                        options(port).entrySet().stream().map(Object::toString), Stream.of(others))
                .toArray(String[]::new);
    }

    /** Every key in the bucket. */
    public List<String> keys() {
        return call(
                s3 ->
                        s3.listObjectsV2Paginator(list -> list.bucket(bucket)).contents().stream()
                                .map(S3Object::key)
                                .toList());
    }

    String bucket() {
        return bucket;
    }

    int port() {
        return port;
    }

    URI root() {
        return URI.create("s3://" + bucket + "/remote");
    }

    /** The options that reach this bucket through a port on loopback. */
    Map<String, String> options(int through) {
        return new HashMap<>(
                Map.of(
                        "remote.data.dir",
                        root().toString(),
                        "s3.endpoint",
                        "http://127.0.0.1:" + through,
                        "s3.region",
                        "us-east-1",
                        "s3.path-style-access",
                        "true",
                        "s3.access-key",
                        ACCESS_KEY,
                        "s3.secret-key",
                        SECRET_KEY));
    }

    RemoteStore open() {
        return RemoteStores.open(root(), options(port));
    }

    <T> T call(Function<S3Client, T> call) {
        try (S3Calls calls = new S3Calls(S3Settings.from(options(port)), S3Calls.SILENCE_LIMIT)) {
            return calls.call("use", root(), call);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void start() {
        try {
            Path target = Path.of("target");
            Path log = target.resolve("s3proxy.log");
            Path properties =
                    Files.writeString(
                            target.resolve("s3proxy.properties"),
                            """
                            s3proxy.endpoint=http://127.0.0.1:0
                            s3proxy.authorization=aws-v2-or-v4
                            s3proxy.identity=%s
                            s3proxy.credential=%s
                            jclouds.provider=transient
                            jclouds.identity=unused
                            jclouds.credential=unused
                            """
                                    .formatted(ACCESS_KEY, SECRET_KEY));
            Path jar = target.resolve("s3proxy.jar");
            assertThat(jar).as("what `mvn test-compile` copies").exists();
            String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
            process =
                    new ProcessBuilder(
                                    "sh",
                                    "-c",
                                    UNTIL_INPUT_ENDS,
                                    "sh",
                                    java,
                                    "-Xmx1g",
                                    "-XX:+UseSerialGC",
                                    "-XX:TieredStopAtLevel=1",
                                    "-jar",
                                    jar.toString(),
                                    "--properties",
                                    properties.toString())
                            .redirectErrorStream(true)
                            .redirectOutput(log.toFile())
                            .start();
            Matcher listening =
                    await("the port in " + log)
                            .atMost(Duration.ofMinutes(2))
                            .until(() -> LISTENING.matcher(Files.readString(log)), Matcher::find);
            port = Integer.parseInt(listening.group(1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
