package io.flusslite.common.table;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.flusslite.common.api.PublicApi;
import io.flusslite.common.type.DataType;
import java.util.Optional;

/** One step of a schema change. It names columns as the steps before it have left them. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
    @JsonSubTypes.Type(value = ColumnChange.Add.class, name = "add"),
    @JsonSubTypes.Type(value = ColumnChange.Remove.class, name = "remove"),
    @JsonSubTypes.Type(value = ColumnChange.SetName.class, name = "name"),
    @JsonSubTypes.Type(value = ColumnChange.Widen.class, name = "widen"),
    @JsonSubTypes.Type(value = ColumnChange.SetComment.class, name = "comment"),
    @JsonSubTypes.Type(value = ColumnChange.Move.class, name = "move")
})
@PublicApi
public sealed interface ColumnChange {
    String column();

    /** Adds a nullable column at the end. */
    static ColumnChange add(String column, DataType type) {
        return new Add(column, type);
    }

    static ColumnChange drop(String column) {
        return new Remove(column);
    }

    static ColumnChange rename(String column, String newName) {
        return new SetName(column, newName);
    }

    /** Gives a column a type that holds every value of its present one. */
    static ColumnChange widen(String column, DataType type) {
        return new Widen(column, type);
    }

    static ColumnChange comment(String column, Optional<String> comment) {
        return new SetComment(column, comment);
    }

    static ColumnChange moveFirst(String column) {
        return new Move(column, Optional.empty());
    }

    static ColumnChange moveAfter(String column, String other) {
        return new Move(column, Optional.of(other));
    }

    /** See {@link #add}. */
    record Add(String column, DataType type) implements ColumnChange {}

    /** See {@link #drop}. */
    record Remove(String column) implements ColumnChange {}

    /** See {@link #rename}. */
    record SetName(String column, String newName) implements ColumnChange {}

    /** See {@link #widen}. */
    record Widen(String column, DataType type) implements ColumnChange {}

    /** Sets or removes a comment. */
    record SetComment(String column, Optional<String> text) implements ColumnChange {}

    /** Puts a column after another, or else first. */
    record Move(String column, Optional<String> after) implements ColumnChange {}
}
