package io.flusslite.fuzz;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Inputs begin with small choices, such as a table or a file, and end with the bytes to decode. */
public final class Inputs {
    private Inputs() {}

    /** An input that picks the choice at an index, and goes on with the parts. */
    public static byte[] of(int index, byte[]... parts) {
        ByteArrayOutputStream input = new ByteArrayOutputStream();
        input.write(Objects.checkIndex(index, 1 << Byte.SIZE));
        Stream.of(parts).forEach(input::writeBytes);
        return input.toByteArray();
    }

    /** Takes one byte, if there is one. */
    public static <T> T pick(ByteBuffer input, List<T> choices) {
        return choices.get(
                input.hasRemaining() ? Byte.toUnsignedInt(input.get()) % choices.size() : 0);
    }

    public static byte[] rest(ByteBuffer input) {
        byte[] rest = new byte[input.remaining()];
        input.get(rest);
        return rest;
    }
}
