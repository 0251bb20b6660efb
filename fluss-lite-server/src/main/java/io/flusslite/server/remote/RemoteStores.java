package io.flusslite.server.remote;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.server.disk.Disk;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns {@code remote.data.dir} into a store. */
public final class RemoteStores {
    /** The options that {@link #open} reads. */
    public static final List<Option<?>> OPTIONS = S3Settings.OPTIONS;

    private static final Pattern S3_ROOT =
            Pattern.compile("s3://([a-zA-Z0-9][\\w.-]{1,254})((?:/[^/]+)*)/*");

    private RemoteStores() {}

    /** Uses no network, so that a server starts while S3 is down. */
    public static RemoteStore open(URI root, Map<String, String> options) {
        if (root.getScheme().equals("s3")) {
            return new S3Store(root, new S3Calls(S3Settings.from(options), S3Calls.SILENCE_LIMIT));
        }
        Path folder = Path.of(root.getPath());
        try {
            Disk.createDirectories(folder);
            if (!Files.isWritable(folder)) {
                throw new AccessDeniedException(folder.toString());
            }
        } catch (IOException e) {
            throw FlussLiteException.of(
                    ErrorCode.STORAGE,
                    "Cannot use %s for remote data (%s). Set remote.data.dir to a folder that you can write to.",
                    folder,
                    e);
        }
        return new FolderStore(folder);
    }

    /** Parses an option's value: a path, a {@code file:} URI or {@code s3://bucket/prefix}. */
    public static URI parseRoot(String text) {
        if (text.startsWith("s3:")) {
            Matcher parts = S3_ROOT.matcher(text);
            if (!parts.matches() || (text + "/").contains("/./") || (text + "/").contains("/../")) {
                throw new IllegalArgumentException(
                        "expected s3://bucket or s3://bucket/prefix. The host goes in s3.endpoint");
            }
            return uri("s3", parts.group(1), parts.group(2));
        }
        Path folder;
        if (text.startsWith("file:")) {
            URI file = URI.create(text.replace(" ", "%20"));
            if (file.isOpaque()
                    || file.getAuthority() != null
                    || file.getQuery() != null
                    || file.getFragment() != null) {
                throw new IllegalArgumentException("expected file:///absolute/path");
            }
            folder = Path.of(file.getPath());
        } else if (text.contains("://")) {
            throw new IllegalArgumentException(
                    "expected a local or mounted folder, or s3://bucket/prefix");
        } else {
            folder = Path.of(Parsers.text(text));
        }
        return uri("file", "", folder.toAbsolutePath().normalize().toString());
    }

    /** What lies at a name, or a path of names, below a root. */
    public static URI child(URI root, String name) {
        String parent = root.getPath();
        return uri(
                root.getScheme(),
                Objects.requireNonNullElse(root.getAuthority(), ""),
                parent + (parent.endsWith("/") ? "" : "/") + name);
    }

    /** Keys come from metadata too, and some servers of S3 resolve dots as a file system does. */
    static String requireKey(String key) {
        if (key.startsWith("/") || ("/" + key + "/").contains("/../")) {
            throw new IllegalArgumentException(
                    "'" + key + "' is not a key below the remote store's root");
        }
        return key;
    }

    private static URI uri(String scheme, String authority, String path) {
        try {
            return new URI(scheme, authority, path, null, null);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(e.getReason(), e);
        }
    }
}
