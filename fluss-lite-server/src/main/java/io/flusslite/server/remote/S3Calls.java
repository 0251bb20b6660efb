package io.flusslite.server.remote;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * Makes calls to S3, with retries and a time limit. A thread in a socket ignores interrupts, so
 * each call runs on a thread of its own while its caller waits. An interrupt or {@link #close} thus
 * ends the wait at once, and the limit also covers DNS and the search for credentials. A call that
 * was given up may still take effect, like one whose reply was lost.
 */
final class S3Calls implements Closeable {
    /** How long a connection may be silent. An attempt gets 3 times that, and a call 6 times. */
    static final Duration SILENCE_LIMIT = Duration.ofSeconds(20);

    static final int MAX_ATTEMPTS = 5;

    private final S3Settings settings;
    private final Duration silenceLimit;
    private final Set<FutureTask<?>> running = ConcurrentHashMap.newKeySet();

    /** A thread for each waiting caller, and for each call given up until its attempt times out. */
    private final ExecutorService threads =
            Executors.newCachedThreadPool(
                    task -> {
                        Thread thread = new Thread(task, "fluss-lite-s3");
                        thread.setDaemon(true);
                        return thread;
                    });

    /**
     * Built by the first call, because that takes a second and may ask the network for a region.
     */
    private volatile @Nullable S3Client client;

    S3Calls(S3Settings settings, Duration silenceLimit) {
        this.settings = settings;
        this.silenceLimit = silenceLimit;
    }

    /** A failure reads "Cannot {@code verb} {@code object}", with its cause and its fix. */
    <T> T call(String verb, URI object, Function<S3Client, T> call) throws IOException {
        return call(verb, object, silenceLimit.multipliedBy(6), call);
    }

    <T> T call(String verb, URI object, Duration limit, Function<S3Client, T> call)
            throws IOException {
        String cannot = "Cannot " + verb + " " + object;
        FutureTask<T> task = new FutureTask<>(() -> call.apply(client()));
        running.add(task);
        try {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            threads.execute(task);
            return task.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw S3Errors.explain(
                    cannot, object, settings, Objects.requireNonNullElse(e.getCause(), e));
        } catch (TimeoutException e) {
            throw S3Errors.explain(
                    cannot,
                    object,
                    settings,
                    new TimeoutException("no answer in " + limit.toSeconds() + " s"));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(cannot + ": interrupted.");
        } catch (CancellationException | RejectedExecutionException e) {
            throw new IOException(cannot + ": the store is closed.", e);
        } finally {
            task.cancel(true);
            running.remove(task);
        }
    }

    @Override
    public void close() {
        threads.shutdown();
        running.forEach(task -> task.cancel(true));
        S3Client built = client;
        if (built != null) {
            built.close();
        }
    }

    private synchronized S3Client client() {
        S3Client built = client;
        if (built == null) {
            built = build();
            client = built;
        }
        return built;
    }

    private S3Client build() {
        S3ClientBuilder builder =
                S3Client.builder()
                        .httpClientBuilder(
                                UrlConnectionHttpClient.builder()
                                        .connectionTimeout(silenceLimit.dividedBy(4))
                                        .socketTimeout(silenceLimit))
                        .overrideConfiguration(
                                calls ->
                                        calls.addExecutionInterceptor(new Md5OnlyDeletes())
                                                .apiCallAttemptTimeout(silenceLimit.multipliedBy(3))
                                                .retryStrategy(
                                                        AwsRetryStrategy.standardRetryStrategy()
                                                                .toBuilder()
                                                                .maxAttempts(MAX_ATTEMPTS)
                                                                .build()))
                        // Content-MD5 and plain bodies are what every S3 service understands.
                        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                        .serviceConfiguration(
                                s3 ->
                                        s3.pathStyleAccessEnabled(settings.pathStyle())
                                                .chunkedEncodingEnabled(false)
                                                // With it, the JDK drops the reason for a refusal.
                                                .expectContinueEnabled(false));
        settings.endpoint().ifPresent(builder::endpointOverride);
        settings.region()
                .map(Region::of)
                .or(() -> settings.endpoint().map(any -> regionOfOwnEndpoint()))
                .ifPresent(builder::region);
        settings.keys()
                .map(keys -> AwsBasicCredentials.create(keys.access(), keys.secret()))
                .map(StaticCredentialsProvider::create)
                .ifPresent(builder::credentialsProvider);
        return builder.build();
    }

    /** Most services outside AWS have no regions, but a signature needs one. */
    private static Region regionOfOwnEndpoint() {
        return new AwsRegionProviderChain(
                        new SystemSettingsRegionProvider(),
                        new AwsProfileRegionProvider(),
                        () -> Region.US_EAST_1)
                .getRegion();
    }
}
