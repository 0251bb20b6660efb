package io.flusslite.server.remote;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.Parsers;
import io.flusslite.common.error.FlussLiteException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How to reach S3. What is absent here is left to the AWS SDK's own lookup. */
record S3Settings(
        Optional<URI> endpoint, Optional<String> region, boolean pathStyle, Optional<Keys> keys) {
    record Keys(String access, String secret) {
        @Override
        public String toString() {
            return "(hidden)";
        }
    }

    private static final Option<URI> ENDPOINT =
            Option.withoutDefault(
                    "s3.endpoint",
                    S3Settings::parseEndpoint,
                    "The address of an S3 service other than Amazon's.");
    private static final Option<String> REGION =
            Option.withoutDefault(
                    "s3.region",
                    Parsers::text,
                    "The S3 bucket's region. By default the AWS SDK finds it; with s3.endpoint, us-east-1.");
    private static final Option<Boolean> PATH_STYLE =
            Option.of(
                    "s3.path-style-access",
                    Parsers::bool,
                    "false",
                    "Whether the S3 bucket is named in the path instead of the host.");
    private static final Option<String> ACCESS_KEY =
            Option.withoutDefault(
                    "s3.access-key",
                    Parsers::text,
                    "The access key. Without it, the AWS SDK's default credential chain is used.");
    private static final Option<String> SECRET_KEY =
            Option.withoutDefault("s3.secret-key", Parsers::text, "The secret of s3.access-key.");

    static final List<Option<?>> OPTIONS =
            List.of(
                    ENDPOINT,
                    REGION,
                    PATH_STYLE,
                    ACCESS_KEY,
                    SECRET_KEY,
                    dotted(PATH_STYLE),
                    dotted(ACCESS_KEY),
                    dotted(SECRET_KEY));

    static S3Settings from(Map<String, String> options) {
        Option<String> access = spelled(ACCESS_KEY, options);
        Option<String> secret = spelled(SECRET_KEY, options);
        if (options.containsKey(access.key()) != options.containsKey(secret.key())) {
            throw FlussLiteException.invalid(
                    "Set both '%s' and '%s', or neither to use the AWS SDK's default credential chain.",
                    access.key(), secret.key());
        }
        return new S3Settings(
                ENDPOINT.find(options),
                REGION.find(options),
                spelled(PATH_STYLE, options).get(options),
                access.find(options).map(key -> new Keys(key, secret.get(options))));
    }

    /** Hadoop's spelling, which Apache Fluss also takes. */
    private static <T> Option<T> dotted(Option<T> option) {
        return Option.withoutDefault(
                option.key().replace('-', '.'),
                option.parser(),
                "Another name for " + option.key() + ".");
    }

    /** The option under the name that the user chose. */
    private static <T> Option<T> spelled(Option<T> option, Map<String, String> options) {
        Option<T> dotted = dotted(option);
        if (!options.containsKey(dotted.key())) {
            return option;
        }
        if (options.containsKey(option.key()) && !option.get(options).equals(dotted.get(options))) {
            throw FlussLiteException.invalid(
                    "'%s' and '%s' are one option, but their values differ. Remove one.",
                    option.key(), dotted.key());
        }
        return dotted;
    }

    private static URI parseEndpoint(String text) {
        String expected = "expected a host, or an address such as http://host:9000";
        try {
            URI address = new URI(text.contains("://") ? text : "https://" + text);
            if (!List.of("http", "https").contains(address.getScheme())
                    || address.getHost() == null
                    || address.getUserInfo() != null) {
                throw new IllegalArgumentException(expected);
            }
            return address;
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }
}
