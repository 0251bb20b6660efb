package io.flusslite.flink.source;

import io.flusslite.client.UriOpener;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import org.apache.flink.util.IOUtils;

/** Opens remote objects through Flink's file systems, and so with Flink's credentials. */
final class FlinkFiles implements UriOpener {
    @Override
    public InputStream open(URI object, long position) throws IOException {
        FSDataInputStream in = fileSystem(object).open(new Path(object));
        try {
            in.seek(position);
            return in;
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(in);
            throw e;
        }
    }

    private static FileSystem fileSystem(URI object) throws IOException {
        try {
            return FileSystem.get(object);
        } catch (UnsupportedFileSystemSchemeException e) {
            throw new FlussLiteException(
                    ErrorCode.UNSUPPORTED,
                    "Flink has no file system for '%s', so it cannot open %s. Add its plugin to every TaskManager (for S3, flink-s3-fs-hadoop), or remove '%s' to read through the server."
                            .formatted(object.getScheme(), object, SourceOptions.DIRECT_READ.key()),
                    e);
        }
    }
}
