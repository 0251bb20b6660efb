package io.flusslite.fuzz;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.json.Json;
import io.flusslite.common.protocol.Failure;
import io.flusslite.contract.Calls;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The request and the response of every call. An input picks a message, and goes on as {@link
 * JsonInput} says.
 */
final class Messages implements Fuzzable {
    private record Message(Class<?> type, byte[] valid) {}

    private final List<Message> messages;

    Messages() {
        messages =
                Stream.concat(
                                Stream.of(Failure.class),
                                Calls.all().stream()
                                        .<Class<?>>flatMap(
                                                call -> Stream.of(call.request(), call.response())))
                        .distinct()
                        .map(type -> new Message(type, Json.write(Samples.of(type))))
                        .toList();
    }

    @Override
    public List<byte[]> seeds() {
        return JsonInput.seeds(messages.stream().map(Message::valid).toList());
    }

    @Override
    public void decode(ByteBuffer input) {
        Message message = Inputs.pick(input, messages);
        Function<byte[], Object> read = json -> Json.read(json, message.type(), "A message");
        JsonInput.requireStable(
                read.apply(JsonInput.take(input, message.valid())), Json::write, read);
    }

    /** A record's constructor may say what is wrong with it. */
    @Override
    public Set<ErrorCode> refusals() {
        return EnumSet.of(
                ErrorCode.CORRUPT,
                ErrorCode.INVALID_ARGUMENT,
                ErrorCode.LIMIT_EXCEEDED,
                ErrorCode.UNSUPPORTED);
    }
}
