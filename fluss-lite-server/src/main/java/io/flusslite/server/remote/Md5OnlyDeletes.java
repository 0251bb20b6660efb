package io.flusslite.server.remote;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;
import software.amazon.awssdk.core.interceptor.SdkInternalExecutionAttribute;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.model.DeleteObjectsRequest;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * Gives a batch delete a Content-MD5 in place of the SDK's CRC32 headers, which many S3 services
 * refuse. The SDK's LegacyMd5Plugin is not enough: it sends both.
 */
final class Md5OnlyDeletes implements ExecutionInterceptor {
    @Override
    public SdkHttpRequest modifyHttpRequest(
            Context.ModifyHttpRequest call, ExecutionAttributes attributes) {
        if (!(call.request() instanceof DeleteObjectsRequest)) {
            return call.httpRequest();
        }
        attributes.putAttribute(SdkInternalExecutionAttribute.HTTP_CHECKSUM, null);
        attributes.putAttribute(SdkExecutionAttribute.RESOLVED_CHECKSUM_SPECS, null);
        try (InputStream body =
                call.requestBody().orElseThrow().contentStreamProvider().newStream()) {
            return call.httpRequest().toBuilder()
                    .putHeader("Content-MD5", Md5Utils.md5AsBase64(body))
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
