package io.flusslite.flink.source;

import io.flusslite.common.filter.Filter;
import io.flusslite.common.json.Json;
import io.flusslite.flink.row.Metadata;
import io.flusslite.flink.source.reader.View;
import java.io.Serializable;
import java.util.List;

/**
 * What a source emits of its table.
 *
 * @param fields the names of the view's columns
 * @param filterJson a {@link Filter}
 * @param limit the rows after which a reader ends
 */
record Output(
        View view,
        List<String> fields,
        List<Metadata> metadata,
        byte[] filterJson,
        Filtering filtering,
        long limit)
        implements Serializable {
    static final long NO_LIMIT = Long.MAX_VALUE;

    Filter filter() {
        return Json.read(filterJson, Filter.class, "The source's filter");
    }

    /** The filter if it applies at this level, and otherwise one that passes all. */
    Filter filterOf(Filtering level) {
        return filtering.compareTo(level) >= 0 ? filter() : Filter.EVERY_ROW;
    }
}
