package io.flusslite.server.remote;

import io.flusslite.server.disk.Disk;
import io.flusslite.server.remote.RemoteStore.Listed;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * A remote store below a prefix of an S3 bucket. Files travel a part at a time in both directions,
 * so that a call's memory, its time limit and the cost of a retry do not grow with the file.
 */
final class S3Store implements RemoteStore {
    static final int PART_BYTES = 8 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(S3Store.class);

    // S3's own limits.
    private static final int MAX_PARTS = 10_000;
    private static final int MAX_KEYS_PER_CALL = 1_000;

    private static final int RANGE_NOT_SATISFIABLE = 416;

    /** Short, because a server that is stopping waits for it. */
    private static final Duration ABORT_LIMIT = Duration.ofSeconds(3);

    private record Range(byte[] bytes, boolean endsObject) {}

    private final URI root;
    private final String bucket;

    /** Empty, or ends in a slash. */
    private final String prefix;

    private final S3Calls calls;

    S3Store(URI root, S3Calls calls) {
        this.root = root;
        this.bucket = root.getAuthority();
        this.prefix = RemoteStores.child(root, "").getPath().substring(1);
        this.calls = calls;
    }

    @Override
    public byte[] read(String key) throws IOException {
        return calls.call(
                "read", locate(key), s3 -> s3.getObject(get(key).build(), S3Store::receive));
    }

    @Override
    public byte[] read(String key, long position, int length) throws IOException {
        if (length == 0) {
            return new byte[0]; // HTTP has no empty range, and S3 would send the whole object.
        }
        byte[] bytes = readUpTo(key, position, length).bytes();
        if (bytes.length < length) {
            throw new EOFException(locate(key) + " ends before byte " + (position + length));
        }
        return bytes;
    }

    @Override
    public URI locate(String key) {
        return RemoteStores.child(root, RemoteStores.requireKey(key));
    }

    @Override
    public void write(String key, byte[] content) throws IOException {
        calls.call(
                "write",
                locate(key),
                s3 ->
                        s3.putObject(
                                put ->
                                        put.bucket(bucket)
                                                .key(prefix + key)
                                                .contentMD5(Md5Utils.md5AsBase64(content)),
                                body(content)));
    }

    @Override
    public void upload(InputStream content, long bytes, String key) throws IOException {
        if (bytes <= PART_BYTES) {
            write(key, take(content, bytes, bytes, key));
            return;
        }
        String id =
                calls.call(
                                "write",
                                locate(key),
                                s3 ->
                                        s3.createMultipartUpload(
                                                create -> create.bucket(bucket).key(prefix + key)))
                        .uploadId();
        try {
            List<CompletedPart> parts = uploadParts(content, bytes, key, id);
            calls.call(
                    "write",
                    locate(key),
                    s3 ->
                            s3.completeMultipartUpload(
                                    complete ->
                                            complete.bucket(bucket)
                                                    .key(prefix + key)
                                                    .uploadId(id)
                                                    .multipartUpload(all -> all.parts(parts))));
        } catch (IOException | RuntimeException e) {
            abort(key, id);
            throw e;
        }
    }

    @Override
    public void download(String key, Path file) throws IOException {
        Downloads.complete(
                file,
                partial -> {
                    try (FileChannel out =
                            FileChannel.open(
                                    partial,
                                    StandardOpenOption.CREATE_NEW,
                                    StandardOpenOption.WRITE)) {
                        long position = 0;
                        Range part;
                        do {
                            part = readUpTo(key, position, PART_BYTES);
                            Disk.write(out, ByteBuffer.wrap(part.bytes()), position);
                            position += part.bytes().length;
                        } while (!part.endsObject());
                    }
                });
    }

    @Override
    public void delete(String key) throws IOException {
        calls.call(
                "delete",
                locate(key),
                s3 -> s3.deleteObject(delete -> delete.bucket(bucket).key(prefix + key)));
    }

    /** Goes on past objects that S3 will not delete, and then fails for them. */
    @Override
    public void deleteAll(String keyPrefix) throws IOException {
        ListObjectsV2Request.Builder request = listing(keyPrefix + "/").maxKeys(MAX_KEYS_PER_CALL);
        Optional<S3Error> firstRefusal = Optional.empty();
        long refusals = 0;
        ListObjectsV2Response page;
        do {
            page = page(keyPrefix, request.build());
            List<S3Error> refused = deleteBatch(keyPrefix, page.contents());
            firstRefusal = firstRefusal.or(() -> refused.stream().findFirst());
            refusals += refused.size();
            request.continuationToken(page.nextContinuationToken());
        } while (Boolean.TRUE.equals(page.isTruncated()));
        if (firstRefusal.isPresent()) {
            throw new IOException(
                    "Cannot delete %d of the objects under %s. For %s S3 answered %s. Check that s3:DeleteObject is allowed and that no object lock holds it."
                            .formatted(
                                    refusals,
                                    locate(keyPrefix),
                                    firstRefusal.get().key(),
                                    firstRefusal.get().code()));
        }
    }

    @Override
    public List<Listed> list(String afterKey, int limit) throws IOException {
        ListObjectsV2Request.Builder request = listing("");
        if (!afterKey.isEmpty()) {
            request.startAfter(prefix + afterKey);
        }
        List<Listed> listed = new ArrayList<>();
        boolean more = true;
        // A page may be short, or even empty, and still not be the last.
        while (more && listed.size() < limit) {
            request.maxKeys(Math.min(MAX_KEYS_PER_CALL, limit - listed.size()));
            ListObjectsV2Response page = page("", request.build());
            for (S3Object object : page.contents()) {
                // Consoles and Hadoop mark a folder with an empty object.
                if (!object.key().endsWith("/")) {
                    listed.add(
                            new Listed(
                                    object.key().substring(prefix.length()),
                                    object.size(),
                                    object.lastModified().toEpochMilli()));
                }
            }
            request.startAfter(null).continuationToken(page.nextContinuationToken());
            more = Boolean.TRUE.equals(page.isTruncated());
        }
        return listed;
    }

    @Override
    public void close() {
        calls.close();
    }

    private GetObjectRequest.Builder get(String key) {
        return GetObjectRequest.builder().bucket(bucket).key(prefix + key);
    }

    private Range readUpTo(String key, long position, int length) throws IOException {
        GetObjectRequest request =
                get(key).range("bytes=" + position + "-" + (position + length - 1)).build();
        return calls.call(
                "read",
                locate(key),
                s3 -> {
                    try {
                        return s3.getObject(
                                request, (response, body) -> range(position, response, body));
                    } catch (S3Exception e) {
                        if (e.statusCode() == RANGE_NOT_SATISFIABLE) {
                            return new Range(new byte[0], true);
                        }
                        throw e;
                    }
                });
    }

    private static Range range(long position, GetObjectResponse response, InputStream body) {
        byte[] bytes = receive(response, body);
        if (bytes.length == 0) {
            return new Range(bytes, true);
        }
        // As in "bytes 0-99/1234". A proxy that ignores ranges must not pass off other bytes.
        long end = position + bytes.length;
        String served = String.valueOf(response.contentRange());
        if (!served.startsWith("bytes " + position + "-")) {
            throw new IllegalStateException(
                    "the service at s3.endpoint does not serve byte ranges");
        }
        return new Range(bytes, served.endsWith("/" + end));
    }

    /** The SDK retries a body that breaks off only when it is told to. */
    private static byte[] receive(GetObjectResponse response, InputStream body) {
        try {
            if (response.contentLength() == null) {
                return body.readAllBytes();
            }
            byte[] bytes = new byte[Math.toIntExact(response.contentLength())];
            if (body.readNBytes(bytes, 0, bytes.length) < bytes.length) {
                throw new EOFException("the connection closed in the middle of the object");
            }
            return bytes;
        } catch (IOException e) {
            throw RetryableException.create("The body broke off", e);
        }
    }

    private List<CompletedPart> uploadParts(InputStream content, long bytes, String key, String id)
            throws IOException {
        List<CompletedPart> parts = new ArrayList<>();
        long partBytes = Math.max(PART_BYTES, bytes / MAX_PARTS + 1);
        for (long left = bytes; left > 0; left -= partBytes) {
            byte[] part = take(content, Math.min(partBytes, left), left, key);
            UploadPartRequest request =
                    UploadPartRequest.builder()
                            .bucket(bucket)
                            .key(prefix + key)
                            .uploadId(id)
                            .partNumber(parts.size() + 1)
                            .contentMD5(Md5Utils.md5AsBase64(part))
                            .build();
            String tag =
                    calls.call("write", locate(key), s3 -> s3.uploadPart(request, body(part)))
                            .eTag();
            parts.add(CompletedPart.builder().partNumber(request.partNumber()).eTag(tag).build());
        }
        return parts;
    }

    /**
     * The next part of content that should have {@code left} bytes more. A retry sends it again.
     */
    private byte[] take(InputStream content, long length, long left, String key)
            throws IOException {
        byte[] part = new byte[Math.toIntExact(length)];
        if (content.readNBytes(part, 0, part.length) < length
                || (length == left && content.read() >= 0)) {
            throw new IOException("The content of " + locate(key) + " is not of its stated size.");
        }
        return part;
    }

    /** The parts of an unfinished upload cost money and show in no listing of objects. */
    private void abort(String key, String id) {
        boolean interrupted = Thread.interrupted();
        try {
            calls.call(
                    "abort the upload of",
                    locate(key),
                    ABORT_LIMIT,
                    s3 ->
                            s3.abortMultipartUpload(
                                    abort -> abort.bucket(bucket).key(prefix + key).uploadId(id)));
        } catch (IOException e) {
            LOG.warn(
                    "{} Its parts stay until a lifecycle rule (AbortIncompleteMultipartUpload) removes them.",
                    e.getMessage());
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Unlike {@link RequestBody#fromBytes}, this makes no copy. */
    private static RequestBody body(byte[] content) {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(content),
                content.length,
                "application/octet-stream");
    }

    private ListObjectsV2Request.Builder listing(String keyPrefix) {
        return ListObjectsV2Request.builder().bucket(bucket).prefix(prefix + keyPrefix);
    }

    private ListObjectsV2Response page(String keyPrefix, ListObjectsV2Request request)
            throws IOException {
        ListObjectsV2Response page =
                calls.call("list", locate(keyPrefix), s3 -> s3.listObjectsV2(request));
        // A service that knows only the first version of the call would give one page for ever.
        if (Boolean.TRUE.equals(page.isTruncated()) && page.nextContinuationToken() == null) {
            throw new IOException(
                    "Cannot list %s: the service gives no token for the next page. Point s3.endpoint at one that has ListObjectsV2."
                            .formatted(locate(keyPrefix)));
        }
        return page;
    }

    /** S3 answers 200 for the batch, and lists the keys that it did not delete. */
    private List<S3Error> deleteBatch(String keyPrefix, List<S3Object> objects) throws IOException {
        if (objects.isEmpty()) {
            return List.of();
        }
        List<ObjectIdentifier> keys =
                objects.stream()
                        .map(object -> ObjectIdentifier.builder().key(object.key()).build())
                        .toList();
        return calls
                .call(
                        "delete",
                        locate(keyPrefix),
                        s3 ->
                                s3.deleteObjects(
                                        batch ->
                                                batch.bucket(bucket)
                                                        .delete(
                                                                all ->
                                                                        all.objects(keys)
                                                                                .quiet(true))))
                .errors()
                .stream()
                .filter(error -> !"NoSuchKey".equals(error.code()))
                .toList();
    }
}
