package io.flusslite.flink.catalog;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.row.FlinkTypes;
import io.flusslite.flink.row.Metadata;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Column.MetadataColumn;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;

/**
 * A METADATA column of a stored table. None can be written, so each is VIRTUAL.
 *
 * @param position among all columns
 * @param key what follows FROM, if anything does
 */
record StoredMetadata(
        int position, String name, String type, Optional<String> key, Optional<String> comment) {
    private static final Map<String, LogicalType> TYPES =
            new TreeMap<>(
                    Stream.of(Metadata.values())
                            .collect(
                                    Collectors.toMap(
                                            Metadata::key,
                                            metadata -> FlinkTypes.toFlink(metadata.type()))));

    static StoredMetadata of(int position, MetadataColumn column) {
        String key = column.getMetadataKey().orElse(column.getName());
        LogicalType served = TYPES.get(key);
        if (served == null) {
            throw FlussLiteException.invalid(
                    "Column '%s' asks for the metadata '%s'. Use METADATA FROM with one of %s.",
                    column.getName(), key, TYPES.keySet());
        }
        LogicalType declared = column.getDataType().getLogicalType();
        if (!LogicalTypeCasts.supportsExplicitCast(served, declared)) {
            throw FlussLiteException.invalid(
                    "Column '%s' has type %s, which the metadata '%s' cannot be cast to. Declare it as %s.",
                    column.getName(), declared, key, served);
        }
        return new StoredMetadata(
                position,
                column.getName(),
                declared.asSerializableString(),
                column.getMetadataKey(),
                column.getComment());
    }

    void addTo(org.apache.flink.table.api.Schema.Builder schema) {
        schema.columnByMetadata(name, type, key.orElse(null), /* isVirtual= */ true)
                .withComment(comment.orElse(null));
    }
}
