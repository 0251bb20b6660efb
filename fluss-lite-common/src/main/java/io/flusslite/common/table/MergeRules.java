package io.flusslite.common.table;

import io.flusslite.common.config.Option;
import io.flusslite.common.config.Spelling;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.type.DataType;
import io.flusslite.common.type.DataType.Kind;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks that the options about merging fit each other and the schema. */
final class MergeRules {
    private static final Set<Kind> VERSION_KINDS =
            EnumSet.of(
                    Kind.TINYINT,
                    Kind.SMALLINT,
                    Kind.INT,
                    Kind.BIGINT,
                    Kind.TIMESTAMP,
                    Kind.TIMESTAMP_LTZ);

    private MergeRules() {}

    static void check(Schema schema, Map<String, String> options) {
        MergeEngine engine = TableOptions.MERGE_ENGINE.find(options).orElse(null);
        DeleteBehavior deletes = TableOptions.DELETE_BEHAVIOR.find(options).orElse(null);
        if (engine != null) {
            requireKey(schema, TableOptions.MERGE_ENGINE);
        }
        if (deletes != null && deletes != DeleteBehavior.ALLOW) {
            requireKey(schema, TableOptions.DELETE_BEHAVIOR);
        }
        if (TableOptions.CHANGELOG_IMAGE.get(options) != ChangelogImage.FULL) {
            requireKey(schema, TableOptions.CHANGELOG_IMAGE);
        }
        if (engine == MergeEngine.FIRST_ROW && deletes == DeleteBehavior.ALLOW) {
            throw FlussLiteException.invalid(
                    "A first_row table cannot allow deletes, as its readers expect only inserts. Set 'table.delete.behavior' to 'ignore' or 'disable'.");
        }
        if (engine == MergeEngine.VERSIONED) {
            checkVersion(schema, TableOptions.VERSION_COLUMN.get(options));
        } else if (options.containsKey(TableOptions.VERSION_COLUMN.key())) {
            throw needsEngine(TableOptions.VERSION_COLUMN.key(), "versioned");
        }
        Set<String> fieldKeys = Aggregate.optionsAmong(options).keySet();
        if (engine == MergeEngine.AGGREGATION) {
            checkAggregates(schema, options, fieldKeys);
        } else if (!fieldKeys.isEmpty()) {
            throw needsEngine(fieldKeys.iterator().next(), "aggregation");
        }
    }

    private static void checkVersion(Schema schema, String name) {
        DataType type;
        try {
            type = schema.columns().get(schema.indexOf(name)).type();
        } catch (FlussLiteException e) {
            throw e.during("Option '" + TableOptions.VERSION_COLUMN.key() + "'");
        }
        if (!VERSION_KINDS.contains(type.kind()) || schema.primaryKey().contains(name)) {
            throw FlussLiteException.invalid(
                    "Column '%s' of type %s cannot be the version. Set '%s' to a column outside the primary key that is one of %s.",
                    name, type, TableOptions.VERSION_COLUMN.key(), VERSION_KINDS);
        }
    }

    private static void checkAggregates(
            Schema schema, Map<String, String> options, Set<String> given) {
        Set<String> known = new LinkedHashSet<>();
        for (Column column : schema.columns()) {
            String key = Aggregate.functionKey(column.name());
            AggregateFunction function = Aggregate.of(column, options).function();
            if (given.contains(key) && schema.primaryKey().contains(column.name())) {
                throw FlussLiteException.invalid(
                        "Column '%s' is in the primary key, which is not aggregated. Remove option '%s'.",
                        column.name(), key);
            }
            if (!function.kinds().contains(column.type().kind())) {
                throw FlussLiteException.invalid(
                        "Column '%s' has type %s, but %s works on %s. Change the type, or option '%s'.",
                        column.name(), column.type(), function.label(), function.kinds(), key);
            }
            known.add(key);
            if (function.joinsText()) {
                known.add(Aggregate.delimiterKey(column.name(), function));
            }
        }
        for (String key : given) {
            if (!known.contains(key)) {
                throw FlussLiteException.invalid(
                        "Option '%s' fits no column and its function. Did you mean '%s'?",
                        key, Spelling.nearest(key, List.copyOf(known)).orElseThrow());
            }
        }
    }

    private static void requireKey(Schema schema, Option<?> option) {
        if (!schema.hasPrimaryKey()) {
            throw FlussLiteException.invalid(
                    "Option '%s' is for tables with a primary key. Declare one, or remove the option.",
                    option.key());
        }
    }

    private static FlussLiteException needsEngine(String key, String engine) {
        return FlussLiteException.invalid(
                "Option '%s' needs 'table.merge-engine' = '%s'. Set that, or remove the option.",
                key, engine);
    }
}
