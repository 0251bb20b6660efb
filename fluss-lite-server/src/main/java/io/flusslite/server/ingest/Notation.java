package io.flusslite.server.ingest;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How a column spells what differs from country to country.
 *
 * @param dateOrder if null, a date must show its order by itself
 * @param zone of the times that name none
 */
public record Notation(DecimalMark mark, @Nullable DateOrder dateOrder, @Nullable ZoneId zone) {
    /** That of an export, of JSON and of the command line. */
    static final Notation STANDARD = new Notation(DecimalMark.POINT, null, null);

    /** What stands before a fraction. The other one may stand between thousands. */
    public enum DecimalMark {
        POINT,
        COMMA
    }

    /** For dates that end with the year. */
    public enum DateOrder {
        DMY,
        MDY
    }
}
