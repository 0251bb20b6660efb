package io.flusslite.server.remote;

import java.io.IOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Says why a call to S3 failed, and what to do about it. */
final class S3Errors {
    private S3Errors() {}

    static IOException explain(String cannot, URI object, S3Settings settings, Throwable failure) {
        if (failure instanceof S3Exception refusal && refusal.awsErrorDetails() != null) {
            AwsErrorDetails details = refusal.awsErrorDetails();
            // Only this code says that data is gone. A bare 404 may come from a wrong endpoint.
            if ("NoSuchKey".equals(details.errorCode())) {
                return new NoSuchFileException(object.toString(), null, "no such object");
            }
            return new IOException(
                    cannot + ": " + refused(object, refusal.statusCode(), details), failure);
        }
        return new IOException(cannot + ": " + unanswered(settings, failure), failure);
    }

    private static String refused(URI object, int status, AwsErrorDetails details) {
        String code = Objects.requireNonNullElse(details.errorCode(), "HTTP " + status);
        Optional<String> region =
                details.sdkHttpResponse().firstMatchingHeader("x-amz-bucket-region");
        String bucket = object.getAuthority();
        return switch (code) {
            case "NoSuchBucket" ->
                    "the S3 bucket '%s' does not exist. Create it, or correct remote.data.dir."
                            .formatted(bucket);
            case "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken" ->
                    "S3 rejects the credentials (%s). Check s3.access-key and s3.secret-key, or else the AWS credentials of the environment."
                            .formatted(code);
            case "RequestTimeTooSkewed" ->
                    "this machine's clock is too far from S3's. Set the clock.";
            case "PermanentRedirect",
                    "AuthorizationHeaderMalformed",
                    "IllegalLocationConstraintException",
                    "InvalidRegion",
                    "HTTP 301" ->
                    "the S3 bucket '%s' is in another region (%s). Set s3.region to %s."
                            .formatted(bucket, code, region.orElse("the bucket's region"));
            case "AccessDenied", "AllAccessDisabled", "HTTP 403" ->
                    "access is denied. Allow the server's credentials s3:GetObject, s3:PutObject, s3:DeleteObject, s3:AbortMultipartUpload and s3:ListBucket on '%s'."
                            .formatted(bucket);
            default ->
                    "S3 answered %s%s. %s"
                            .formatted(
                                    code,
                                    details.errorMessage() == null
                                            ? ""
                                            : " (" + details.errorMessage() + ")",
                                    status >= 500 || status == 429
                                            ? "If this lasts, check the S3 service."
                                            : "Check s3.endpoint, s3.path-style-access and remote.data.dir.");
        };
    }

    private static String unanswered(S3Settings settings, Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof IOException
                    || cause instanceof TimeoutException
                    || cause instanceof ApiCallAttemptTimeoutException) {
                return "%s is unreachable (%s: %s). Check the network, s3.endpoint and s3.path-style-access."
                        .formatted(
                                settings.endpoint().map(at -> "S3 at " + at).orElse("Amazon S3"),
                                cause.getClass().getSimpleName(),
                                cause.getMessage());
            }
        }
        if (failure instanceof SdkClientException
                && (settings.region().isEmpty() || settings.keys().isEmpty())) {
            return "%s. If the environment has no AWS region or credentials, set s3.region, s3.access-key and s3.secret-key."
                    .formatted(failure.getMessage());
        }
        return failure.toString();
    }
}
