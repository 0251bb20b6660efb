package io.flusslite.flink.catalog;

import io.flusslite.client.ClientOptions;
import io.flusslite.common.config.Option;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.table.ConnectorOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.catalog.TableChange;

/**
 * What {@code ALTER TABLE ... SET} or {@code RESET} asks for, checked as CREATE TABLE checks it.
 */
record OptionChanges(Map<String, String> set, List<String> reset) {
    /** These say where a table is, which is not stored with it. */
    private static final List<Option<?>> LOCATION =
            List.of(
                    ConnectorOptions.CONNECTOR,
                    ConnectorOptions.DATABASE,
                    ConnectorOptions.TABLE,
                    ClientOptions.BOOTSTRAP_SERVERS);

    static boolean isOne(TableChange change) {
        return change instanceof TableChange.SetOption || change instanceof TableChange.ResetOption;
    }

    static OptionChanges of(TableInfo table, List<TableChange> changes) {
        Map<String, String> set = new TreeMap<>();
        List<String> reset = new ArrayList<>();
        for (TableChange change : changes) {
            if (change instanceof TableChange.SetOption option) {
                set.put(requireStorable(option.getKey()), option.getValue());
            } else if (change instanceof TableChange.ResetOption option) {
                reset.add(requireStorable(option.getKey()));
            } else {
                throw TablesOnlyCatalog.noAlterTable();
            }
        }
        ConnectorOptions.ALL.validate(set);
        reset.stream()
                .filter(key -> !table.definition().options().containsKey(key))
                .filter(key -> !isAmong(ConnectorOptions.ALL.options(), key))
                .forEach(
                        key ->
                                ConnectorOptions.ALL.validate(
                                        Map.of(key, ""))); // Catches a typing error.
        return new OptionChanges(set, reset);
    }

    private static String requireStorable(String key) {
        if (isAmong(LOCATION, key)) {
            throw FlussLiteException.invalid(
                    "Option '%s' says where a table is, so ALTER TABLE cannot change it. Use another catalog, or CREATE TEMPORARY TABLE.",
                    key);
        }
        return key;
    }

    private static boolean isAmong(List<Option<?>> options, String key) {
        return options.stream().anyMatch(option -> option.key().equals(key));
    }
}
