package io.flusslite.flink.row;

import io.flusslite.common.api.Internal;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.type.DataType;
import java.util.Locale;

/** What a source can say of a row beside its columns. */
@PublicApi
public enum Metadata {
    /** In its bucket's log. NULL for a row of a snapshot. */
    OFFSET(DataType.BIGINT),
    /** When it was committed. NULL for a row of a snapshot. */
    TIMESTAMP(DataType.scalar(DataType.Kind.TIMESTAMP_LTZ, 3)),
    /** The number of its bucket within its partition. */
    BUCKET(DataType.INT.notNull());

    private final DataType type;

    Metadata(DataType type) {
        this.type = type;
    }

    /** Its name in SQL, and in an emitted row. */
    @Internal
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    @Internal
    public DataType type() {
        return type;
    }
}
