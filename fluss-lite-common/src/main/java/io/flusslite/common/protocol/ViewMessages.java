package io.flusslite.common.protocol;

import io.flusslite.common.table.ViewDefinition;
import io.flusslite.common.table.ViewInfo;
import java.util.Optional;

/** Messages about views. A change names the view's id, so its repeat cannot reach another view. */
public final class ViewMessages {
    private ViewMessages() {}

    /** Empty if there is no such view or database. */
    public record Found(Optional<ViewInfo> view) {}

    /** Replaces the definition. Fails with TABLE_NOT_FOUND. */
    public record Alter(long viewId, ViewDefinition definition) {}

    /** Within its database. Fails with TABLE_NOT_FOUND or TABLE_EXISTS. */
    public record Rename(long viewId, String name) {}

    /** Succeeds if the view is gone. */
    public record Drop(long viewId) {}
}
