package io.flusslite.fuzz;

import io.flusslite.common.error.FlussLiteException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Gives a target its inputs, and throws for one that it neither decodes nor properly refuses. */
public final class Judge implements Consumer<byte[]> {
    private final Fuzzable target;
    private long decoded;
    private long refused;

    /** For the target of a name, whose files go below a folder. */
    public Judge(String name, String scratch) throws IOException {
        target = Target.named(name).open(Path.of(scratch));
    }

    @Override
    public void accept(byte[] input) {
        try {
            target.decode(ByteBuffer.wrap(input.clone()));
            decoded++;
        } catch (FlussLiteException e) {
            if (!target.refusals().contains(e.code())) {
                throw new AssertionError("The code " + e.code() + " does not fit.", e);
            }
            refused++;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** In the form of libFuzzer's own figures. */
    @Override
    public String toString() {
        return "stat::decoded: %d%nstat::refused: %d".formatted(decoded, refused);
    }
}
