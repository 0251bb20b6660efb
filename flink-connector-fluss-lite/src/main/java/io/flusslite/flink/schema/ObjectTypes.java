package io.flusslite.flink.schema;

import io.flusslite.common.error.FlussLiteException;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.PojoField;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** What a user's record or POJO is made of. */
public final class ObjectTypes {
    private static final Map<Class<?>, TypeInformation<?>> TIMES =
            Map.of(
                    LocalDate.class,
                    Types.LOCAL_DATE,
                    LocalTime.class,
                    Types.LOCAL_TIME,
                    LocalDateTime.class,
                    Types.LOCAL_DATE_TIME);

    private ObjectTypes() {}

    /**
     * Flink's type for a class that an {@link ObjectReader} accepts. Flink's own analysis would
     * leave dates, and before Flink 2 collections, to Kryo.
     */
    public static <T> TypeInformation<T> of(Class<T> type) {
        return new PojoTypeInfo<>(
                type,
                Handles.fields(type).stream()
                        .map(field -> new PojoField(field, part(field.getGenericType())))
                        .toList());
    }

    static Slot root(Class<?> type, RowType rowType) {
        return new Slot(type.getSimpleName(), type, "", rowType);
    }

    static Optional<Field> kindField(Class<?> type) {
        if (!Handles.hasFields(type)) {
            throw FlussLiteException.invalid(
                    "%s has no fields to match with columns. Give a record or POJO.",
                    type.getName());
        }
        List<Field> kinds =
                Handles.fields(type).stream()
                        .filter(field -> field.getType() == RowKind.class)
                        .toList();
        if (kinds.size() > 1) {
            throw FlussLiteException.invalid(
                    "%s has the RowKind fields %s. Keep one.",
                    type.getSimpleName(), kinds.stream().map(Field::getName).toList());
        }
        return kinds.stream().findFirst();
    }

    static List<Field> dataFields(Class<?> type, Optional<Field> kind) {
        return Handles.fields(type).stream()
                .filter(field -> !kind.equals(Optional.of(field)))
                .toList();
    }

    private static TypeInformation<?> part(Type type) {
        Class<?> raw = Slot.raw(type);
        if (raw == List.class) {
            return Types.LIST(new OrNull<>(part(Slot.argument(type, 0))));
        } else if (raw == Map.class) {
            return Types.MAP(
                    new OrNull<>(part(Slot.argument(type, 0))), part(Slot.argument(type, 1)));
        } else if (raw.isArray() && !raw.getComponentType().isPrimitive()) {
            return Types.OBJECT_ARRAY(part(Slot.argument(type, 0)));
        } else if (Handles.hasFields(raw)) {
            return of(raw);
        }
        TypeInformation<?> time = TIMES.get(raw);
        return time == null ? TypeInformation.of(raw) : time;
    }
}
