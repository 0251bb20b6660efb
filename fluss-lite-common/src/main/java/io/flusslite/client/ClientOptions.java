package io.flusslite.client;

import io.flusslite.client.transport.ServerAddress;
import io.flusslite.common.config.Option;
import io.flusslite.common.config.OptionSet;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.type.Limits;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** The options of a {@link FlussLiteClient}. */
public final class ClientOptions {
    private static final Function<String, Duration> POSITIVE =
            Parsers.durationOfAtLeast(Duration.ofMillis(1));
    private static final Function<String, Duration> NOT_NEGATIVE =
            Parsers.durationOfAtLeast(Duration.ZERO);
    private static final Function<String, Long> BATCH_SIZED =
            Parsers.bytesBetween(1, Limits.MAX_BATCH_BYTES);

    public static final Option<List<ServerAddress>> BOOTSTRAP_SERVERS =
            Option.withoutDefault(
                    "bootstrap.servers",
                    ServerAddress::parseAll,
                    "A server's HOST:PORT, or several separated by commas. One that answers is enough to find the rest of its cluster. A missing port is 9123.");

    public static final Option<Duration> CONNECT_TIMEOUT =
            Option.of(
                    "client.connect-timeout",
                    POSITIVE,
                    "3s",
                    "How long a client that has never reached a server keeps trying.");

    public static final Option<Duration> REQUEST_TIMEOUT =
            Option.of(
                    "client.request-timeout",
                    POSITIVE,
                    "30s",
                    "How long one attempt waits for its answer. A fetch's wait is added.");

    public static final Option<Duration> RETRY_TIMEOUT =
            Option.of(
                    "client.retry-timeout",
                    NOT_NEGATIVE,
                    "2min",
                    "How long a call is repeated while the server is away or busy. Finding the right node is given at least 2 s.");

    public static final Option<Long> WRITER_BUFFER_SIZE =
            Option.of(
                    "client.writer.buffer.memory-size",
                    Parsers.bytesBetween(1, 1L << 40),
                    "64mb",
                    "What one writer may have unacknowledged, counted before encoding. Beyond it, a write waits.");

    public static final Option<Long> WRITER_BATCH_SIZE =
            Option.of(
                    "client.writer.batch-size",
                    BATCH_SIZED,
                    "2mb",
                    "The most that a writer collects before it sends. A larger row still goes through.");

    public static final Option<Duration> WRITER_BATCH_TIMEOUT =
            Option.of(
                    "client.writer.batch-timeout",
                    NOT_NEGATIVE,
                    "20ms",
                    "How long a row may wait for others under load. An idle writer sends at once.");

    public static final Option<String> WRITER_ACKS =
            Option.of(
                    "client.writer.acks",
                    ClientOptions::acks,
                    "all",
                    "Only all, or -1: a write is acknowledged when it is durable.");

    public static final Option<Boolean> WRITER_CREATES_PARTITIONS =
            Option.of(
                    "client.writer.dynamic-create-partition.enabled",
                    Parsers::bool,
                    "true",
                    "Whether a write creates its partition if that is missing.");

    public static final Option<Long> FETCH_MAX_BYTES =
            Option.of(
                    "client.scanner.log.fetch.max-bytes",
                    BATCH_SIZED,
                    "8mb",
                    "The size of one fetch. A larger batch is still delivered. A scanner holds one fetch for each node, and one more.");

    public static final Option<Long> FETCH_MAX_BYTES_FOR_BUCKET =
            Option.of(
                    "client.scanner.log.fetch.max-bytes-for-bucket",
                    BATCH_SIZED,
                    "2mb",
                    "One bucket's share of a fetch.");

    public static final Option<Duration> FETCH_WAIT =
            Option.of(
                    "client.scanner.log.fetch.wait-max-time",
                    NOT_NEGATIVE,
                    "500ms",
                    "How long the server holds a fetch that finds nothing. An append ends the"
                            + " wait.");

    public static final Option<Integer> LOOKUP_QUEUE_SIZE =
            Option.of(
                    "client.lookup.queue-size",
                    Parsers.intBetween(1, Integer.MAX_VALUE),
                    "25600",
                    "The lookups that a lookuper may have unanswered. One more fails as BUSY.");
    public static final Option<Integer> LOOKUP_MAX_PREFIX_ROWS =
            Option.of(
                    "client.lookup.max-prefix-rows",
                    Parsers.intBetween(1, Integer.MAX_VALUE),
                    "100000",
                    "The rows that one prefix of a key may have. A lookup that finds more fails.");

    public static final OptionSet ALL =
            new OptionSet(
                            List.of("client.", "bootstrap."),
                            List.of(
                                    BOOTSTRAP_SERVERS,
                                    CONNECT_TIMEOUT,
                                    REQUEST_TIMEOUT,
                                    RETRY_TIMEOUT,
                                    WRITER_BUFFER_SIZE,
                                    WRITER_BATCH_SIZE,
                                    WRITER_BATCH_TIMEOUT,
                                    WRITER_ACKS,
                                    WRITER_CREATES_PARTITIONS,
                                    FETCH_MAX_BYTES,
                                    FETCH_MAX_BYTES_FOR_BUCKET,
                                    FETCH_WAIT,
                                    LOOKUP_QUEUE_SIZE,
                                    LOOKUP_MAX_PREFIX_ROWS),
                            OptionSet.Foreign.all(
                                    "client.id",
                                    "client.metrics.enabled",
                                    "client.writer.buffer.page-size",
                                    "client.writer.buffer.per-request-memory-size",
                                    "client.writer.buffer.wait-timeout",
                                    "client.writer.dynamic-batch-size.enabled",
                                    "client.writer.bucket.no-key-assigner",
                                    "client.writer.request-max-size",
                                    "client.writer.retries",
                                    "client.writer.enable-idempotence",
                                    "client.writer.max-inflight-requests-per-bucket",
                                    "client.scanner.log.check-crc",
                                    "client.scanner.log.max-poll-records",
                                    "client.scanner.log.fetch.min-bytes",
                                    "client.scanner.remote-log.prefetch-num",
                                    "client.scanner.io.tmpdir",
                                    "client.lookup.max-batch-size",
                                    "client.lookup.max-inflight-requests",
                                    "client.lookup.batch-timeout",
                                    "client.lookup.max-retries",
                                    "client.remote-file.download-thread-num",
                                    "client.filesystem.security.token.renewal.*"),
                            List.of(OptionSet.Foreign.of("client.security.sasl.jaas.config")))
                    .and(new OptionSet(List.of(), SecurityOptions.ALL, List.of(), List.of()));

    private ClientOptions() {}

    private static String acks(String text) {
        if (!text.equalsIgnoreCase("all") && !text.equals("-1")) {
            throw new IllegalArgumentException(
                    "expected all or -1, as every write is acknowledged once it is durable");
        }
        return "all";
    }
}
