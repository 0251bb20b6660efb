package io.flusslite.flink.catalog;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.ViewDefinition;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogView;

/** Translates between CREATE VIEW and a {@link ViewDefinition}. */
final class CatalogViews {
    private CatalogViews() {}

    static ViewDefinition fromFlink(CatalogView view) {
        if (!(view instanceof ResolvedCatalogView resolved)) {
            throw FlussLiteException.invalid(
                    "The view is not resolved. Create it with CREATE VIEW.");
        }
        try {
            return new ViewDefinition(
                    resolved.getResolvedSchema().getColumns().stream()
                            .map(
                                    column ->
                                            new ViewDefinition.Field(
                                                    column.getName(),
                                                    column.getDataType()
                                                            .getLogicalType()
                                                            .asSerializableString(),
                                                    column.getComment()))
                            .toList(),
                    view.getOriginalQuery(),
                    view.getExpandedQuery(),
                    CatalogTables.comment(view.getComment()),
                    view.getOptions());
        } catch (TableException e) {
            throw new FlussLiteException(
                    ErrorCode.UNSUPPORTED,
                    "The view cannot be written as SQL, so it cannot be stored. Make it TEMPORARY. "
                            + e.getMessage(),
                    e);
        }
    }

    static CatalogView toFlink(ViewDefinition view) {
        var schema = org.apache.flink.table.api.Schema.newBuilder();
        for (ViewDefinition.Field field : view.fields()) {
            schema.column(field.name(), field.type()).withComment(field.comment().orElse(null));
        }
        return CatalogView.of(
                schema.build(),
                view.comment().orElse(null),
                view.query(),
                view.expandedQuery(),
                view.options());
    }
}
