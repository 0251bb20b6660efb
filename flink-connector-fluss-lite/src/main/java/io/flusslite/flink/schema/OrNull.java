package io.flusslite.flink.schema;

import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.runtime.NullableSerializer;
import org.jspecify.annotations.Nullable;

/** A type that also takes null, which Flink's lists do not as an element, nor its maps as a key. */
final class OrNull<T> extends TypeInformation<T> {
    private static final long serialVersionUID = 1L;

    private final TypeInformation<T> present;

    OrNull(TypeInformation<T> present) {
        this.present = present;
    }

    @Override
    public TypeSerializer<T> createSerializer(SerializerConfig config) {
        return NullableSerializer.wrap(
                present.createSerializer(config), /* padNullValueIfFixedLen= */ false);
    }

    /** Flink 1.20's form of the same. */
    @SuppressWarnings("MissingOverride")
    public TypeSerializer<T> createSerializer(ExecutionConfig config) {
        return createSerializer(config.getSerializerConfig());
    }

    @Override
    public Class<T> getTypeClass() {
        return present.getTypeClass();
    }

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public boolean isKeyType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof OrNull;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof OrNull<?> that && present.equals(that.present);
    }

    @Override
    public int hashCode() {
        return present.hashCode();
    }

    @Override
    public String toString() {
        return present + " or null";
    }
}
