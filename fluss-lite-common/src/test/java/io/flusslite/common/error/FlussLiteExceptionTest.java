package io.flusslite.common.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import org.junit.jupiter.api.Test;

class FlussLiteExceptionTest {
    @Test
    void adviceFitsTheFault() {
        assertThat(FlussLiteException.from(new IOException("No space left on device")))
                .hasMessageContaining("free space");
        assertThat(FlussLiteException.from(new AccessDeniedException("a")))
                .hasMessageContaining("permissions");
        assertThat(FlussLiteException.from(new IOException("No such bucket. Create it.")))
                .hasMessage("A storage operation failed: No such bucket. Create it.");
        assertThat(
                        FlussLiteException.from(
                                new UncheckedIOException(new NoSuchFileException("a/b"))))
                .hasMessageStartingWith("The file a/b is missing. Restore it");
    }

    @Test
    void layersOfReadersSayCannotReadOnce() {
        FlussLiteException inner =
                FlussLiteException.invalid("Bad.")
                        .during("Cannot read bucket 0 of db.t at offset 1");

        assertThat(inner.during("Cannot read db.t"))
                .hasMessage("Cannot read bucket 0 of db.t at offset 1: Bad.");
        assertThat(inner.during("Cannot read x"))
                .hasMessage("Cannot read x: bucket 0 of db.t at offset 1: Bad.");
    }
}
