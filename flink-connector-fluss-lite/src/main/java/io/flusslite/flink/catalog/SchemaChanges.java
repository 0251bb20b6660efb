package io.flusslite.flink.catalog;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.table.Alteration;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.ColumnChange;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;

/** What {@code ALTER TABLE ... ADD}, {@code DROP}, {@code RENAME} or {@code MODIFY} asks for. */
record SchemaChanges(List<ColumnChange> columns, Map<String, String> engineProperties) {
    /** {@code changed} is the table as Flink expects it afterwards. */
    static SchemaChanges of(
            TableInfo table, ResolvedCatalogTable changed, List<TableChange> changes) {
        List<ColumnChange> steps = new ArrayList<>();
        Set<String> touched = new HashSet<>();
        Set<String> gone = new HashSet<>();
        Schema wanted = CatalogTables.storedSchema(changed.getResolvedSchema());
        for (TableChange change : changes) {
            if (change instanceof TableChange.AddColumn add) {
                if (add.getColumn().isPhysical()) {
                    Column column = wanted.columns().get(wanted.indexOf(add.getColumn().getName()));
                    steps.add(ColumnChange.add(column.name(), column.type()));
                    touched.add(column.name());
                }
            } else if (change instanceof TableChange.DropColumn drop) {
                gone.add(drop.getColumnName());
                if (names(table.schema()).contains(drop.getColumnName())) {
                    steps.add(ColumnChange.drop(drop.getColumnName()));
                }
            } else if (change instanceof TableChange.ModifyColumnName rename) {
                gone.add(rename.getOldColumnName());
                if (rename.getOldColumn().isPhysical()) {
                    steps.add(
                            ColumnChange.rename(
                                    rename.getOldColumnName(), rename.getNewColumnName()));
                }
            } else if (change instanceof TableChange.ModifyColumn modify) {
                requireSameNature(modify);
                touched.add(modify.getOldColumn().getName());
            } else {
                requireWatermark(change);
            }
        }
        steps.addAll(restate(wanted, touched));
        SchemaChanges result =
                new SchemaChanges(
                        steps,
                        CatalogTables.engineProperties(
                                changed.getResolvedSchema(), table.definition()));
        result.requireOutcome(table, changed, wanted, gone);
        return result;
    }

    /** Flink's positions count computed columns too, so they are taken from the outcome. */
    private static List<ColumnChange> restate(Schema wanted, Set<String> touched) {
        List<ColumnChange> steps = new ArrayList<>();
        Optional<String> previous = Optional.empty();
        for (Column column : wanted.columns()) {
            if (touched.contains(column.name())) {
                steps.add(ColumnChange.widen(column.name(), column.type()));
                steps.add(ColumnChange.comment(column.name(), column.comment()));
                steps.add(new ColumnChange.Move(column.name(), previous));
            }
            previous = Optional.of(column.name());
        }
        return steps;
    }

    /** Flink planned the statement on an earlier look at the table. */
    private void requireOutcome(
            TableInfo table, ResolvedCatalogTable changed, Schema wanted, Set<String> gone) {
        Schema outcome =
                Alteration.apply(table.definition(), columns, Optional.of(engineProperties), 0)
                        .schema();
        List<String> declared = changed.getResolvedSchema().getColumnNames();
        if (!names(outcome).equals(names(wanted))
                || !CatalogTables.unstoredNames(table.definition()).stream()
                        .allMatch(name -> gone.contains(name) || declared.contains(name))) {
            throw table.schemaChanged();
        }
    }

    private static List<String> names(Schema schema) {
        return schema.columns().stream().map(Column::name).toList();
    }

    private static void requireSameNature(TableChange.ModifyColumn modify) {
        if (modify.getOldColumn().isPhysical() != modify.getNewColumn().isPhysical()) {
            throw FlussLiteException.invalid(
                    "Column '%s' cannot change between stored and computed or METADATA. Drop it, and add it anew.",
                    modify.getOldColumn().getName());
        }
    }

    private static void requireWatermark(TableChange change) {
        if (change instanceof TableChange.AddUniqueConstraint
                || change instanceof TableChange.ModifyUniqueConstraint
                || change instanceof TableChange.DropConstraint) {
            throw FlussLiteException.invalid(
                    "The primary key cannot change, as the rows are stored by it. Create a new table, and copy the rows with INSERT INTO.");
        }
        if (!(change instanceof TableChange.AddWatermark
                || change instanceof TableChange.ModifyWatermark
                || change instanceof TableChange.DropWatermark)) {
            throw TablesOnlyCatalog.noAlterTable();
        }
    }
}
