package io.flusslite.server.control;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewInfo;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The views that are durable. The {@link Catalog} decides on their names, which tables share. */
public final class Views {
    public static final int MAX_VIEWS = 10_000;

    private final Map<Long, ViewInfo> byId = new HashMap<>();
    private final Map<TablePath, ViewInfo> byPath = new HashMap<>();
    private long bytes;

    /** Adds a view, or replaces the one that has its id. */
    public void add(ViewInfo view) {
        remove(view.id());
        byId.put(view.id(), view);
        byPath.put(view.path(), view);
        bytes += Capacity.bytesOf(view);
    }

    public void remove(long id) {
        ViewInfo removed = byId.remove(id);
        if (removed != null) {
            byPath.remove(removed.path());
            bytes -= Capacity.bytesOf(removed);
        }
    }

    public Optional<ViewInfo> find(TablePath path) {
        return Optional.ofNullable(byPath.get(path));
    }

    public Optional<ViewInfo> find(long id) {
        return Optional.ofNullable(byId.get(id));
    }

    public ViewInfo require(long id) {
        return find(id).orElseThrow(
                        () ->
                                FlussLiteException.of(
                                        ErrorCode.TABLE_NOT_FOUND,
                                        "The view has been dropped. Create it again."));
    }

    /** A database's views, by name. */
    public List<ViewInfo> within(String database) {
        return byId.values().stream()
                .filter(view -> view.path().database().equals(database))
                .sorted(Comparator.comparing(view -> view.path().table()))
                .toList();
    }

    int count() {
        return byId.size();
    }

    long bytes() {
        return bytes;
    }
}
