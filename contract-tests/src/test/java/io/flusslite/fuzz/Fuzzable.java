package io.flusslite.fuzz;

import io.flusslite.common.error.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Some decoders, and what they promise. No input may leave anything behind for the next. */
public interface Fuzzable {
    /** Inputs that are made from valid values. */
    List<byte[]> seeds() throws IOException;

    /** Decodes an input, and uses all that it gets. It may change the input. */
    void decode(ByteBuffer input) throws IOException;

    /** The codes with which it may refuse an input. Any other failure is a finding. */
    default Set<ErrorCode> refusals() {
        return EnumSet.of(ErrorCode.CORRUPT, ErrorCode.INCOMPATIBLE);
    }
}
