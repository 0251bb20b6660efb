package io.flusslite.flink.lookup;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Lookuper;
import io.flusslite.client.RowEncoder;
import io.flusslite.client.TableRow;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.job.TaskClients;
import io.flusslite.flink.row.RowDataEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A subtask's connection for one lookup join. Any thread may ask, but only one takes the rows. */
final class RowFinder implements AutoCloseable {
    private final JoinValues values;
    private final RowEncoder<RowData> key;
    private final RowCopier copier;

    /** The join's columns that are not in the key. Flink leaves it to us to compare them. */
    private final FieldValues restOfJoin;

    private final FieldValues restOfRow;
    private final FlussLiteClient client;
    private final Lookuper lookuper;

    RowFinder(LookupPlan plan) {
        TableInfo table = plan.table();
        List<String> keyColumns = plan.keyColumns(table);
        List<Column> joined = table.schema().select(plan.joinColumns());
        List<Column> fields = table.schema().select(plan.fields());
        List<Column> rest =
                joined.stream().filter(column -> !keyColumns.contains(column.name())).toList();
        values = new JoinValues(joined);
        key = new RowDataEncoder(joined, table.schema().select(keyColumns))::encode;
        copier = new RowCopier(fields);
        restOfJoin = new FieldValues(joined, rest);
        restOfRow = new FieldValues(fields, rest);
        client = TaskClients.connect(plan.options());
        lookuper = client.newLookuper(table, keyColumns, fields);
    }

    /** See {@link JoinValues#fit}. The other methods take what this returns. */
    Optional<RowData> fit(RowData given) {
        return values.fit(given);
    }

    CompletableFuture<List<TableRow>> ask(RowData wanted) {
        return lookuper.lookupAll(wanted, key); // It encodes one key at a time.
    }

    /** The rows of an answer that match in every column of the join. */
    List<RowData> take(RowData wanted, List<TableRow> answer) {
        List<@Nullable Object> rest = restOfJoin.of(wanted);
        List<RowData> rows = new ArrayList<>(answer.size());
        for (TableRow found : answer) {
            RowData row = copier.copy(found.batch(), found.index());
            if (rest.isEmpty() || rest.equals(restOfRow.of(row))) {
                rows.add(row);
            }
        }
        return rows;
    }

    @Override
    public void close() {
        lookuper.close();
        client.close();
    }
}
