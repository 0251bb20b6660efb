package io.flusslite.server.metastore;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.json.Json;
import java.io.IOException;
import org.apache.curator.framework.imps.GzipCompressionProvider;
import org.apache.zookeeper.data.Stat;

/** A znode as it was read: versioned JSON, compressed if it is large. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Znode(String path, byte[] data, Stat stat) {
    private static final int VERSION = 1;

    /** Smaller records stay readable in ZooKeeper's own tools. */
    private static final int GZIP_ABOVE_BYTES = 32 << 10;

    /** ZooKeeper drops the connection on a request above 1 MB. */
    static final int MAX_BYTES = 1_000_000;

    private static final byte GZIP_FIRST_BYTE = 0x1F;
    private static final GzipCompressionProvider GZIP = new GzipCompressionProvider();

    static byte[] encode(String path, Record value) {
        byte[] json = Json.writeVersioned(value, VERSION);
        byte[] data = json.length > GZIP_ABOVE_BYTES ? GZIP.compress(path, json) : json;
        if (data.length > MAX_BYTES) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The metadata %s takes %d bytes when compressed; the limit is %d.",
                    path,
                    data.length,
                    MAX_BYTES);
        }
        return data;
    }

    <T> T as(Class<T> type) {
        String what = "The znode " + path;
        try {
            boolean zipped = data.length > 0 && data[0] == GZIP_FIRST_BYTE;
            return Json.readVersioned(
                    zipped ? GZIP.decompress(path, data) : data, type, VERSION, what);
        } catch (IOException e) {
            throw new FlussLiteException(ErrorCode.CORRUPT, what + " is damaged: " + e, e);
        }
    }

    int version() {
        return stat.getVersion();
    }

    String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
