package io.flusslite.flink.source.reader;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.common.column.BytesVector;
import io.flusslite.common.column.ChangeKind;
import io.flusslite.common.column.ColumnVector;
import io.flusslite.common.column.LongVector;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.column.StructVector;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableInfo;
import io.flusslite.flink.row.Metadata;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;

/** Which stored columns a read fetches, and how its chunks become the rows that it emits. */
public final class RowShape {
    private final View view;
    private final List<Column> fields;
    private final List<Metadata> metadata;
    private final List<Column> fetched;
    private final List<Column> stored;

    /**
     * A shape whose rows are some of a view's columns and then some metadata.
     *
     * @param alsoFetched the ids of stored columns that the reader itself looks at
     */
    public RowShape(
            TableInfo table,
            View view,
            List<String> fields,
            List<Metadata> metadata,
            Set<Integer> alsoFetched) {
        this.view = view;
        this.fields = view.schema(table).select(fields);
        this.metadata = metadata;
        stored = table.schema().columns();
        boolean wholeRows =
                view == View.BINLOG
                        && (fields.contains(View.BEFORE) || fields.contains(View.AFTER));
        List<Column> columns = new ArrayList<>(this.fields);
        columns.retainAll(stored);
        stored.stream()
                .filter(
                        column ->
                                (wholeRows || alsoFetched.contains(column.id()))
                                        && !columns.contains(column))
                .forEachOrdered(columns::add);
        fetched = List.copyOf(columns);
    }

    /** The emitted columns come first, so a plain read emits its batches as they are. */
    public List<Column> fetched() {
        return fetched;
    }

    /**
     * The fields of an emitted row. One of metadata that is named as a column gets a leading
     * underscore.
     */
    public List<Column> emitted() {
        List<Column> columns = new ArrayList<>(fields);
        for (Metadata item : metadata) {
            String name = item.key();
            while (columns.stream().map(Column::name).toList().contains(name)) {
                name = "_" + name;
            }
            columns.add(new Column(0, name, item.type(), Optional.empty()));
        }
        return columns;
    }

    /**
     * Whether a row of a chunk is emitted. In a binlog, an update's old row goes out with its new
     * one.
     */
    public boolean emits(RowBatch rows, int row) {
        return view != View.BINLOG || rows.kind(row) != ChangeKind.UPDATE_BEFORE;
    }

    /**
     * A batch that begins with the {@link #emitted} columns. Row i is that of the chunk's row i.
     */
    public RowBatch apply(Chunk.Rows chunk) {
        RowBatch rows = chunk.rows();
        if (view == View.ROWS && metadata.isEmpty()) {
            return rows;
        }
        return new RowBatch(
                view == View.ROWS ? rows.kinds() : numbers(rows, row -> ChangeKind.INSERT.code()),
                Stream.concat(
                                fields.stream().map(field -> column(field, chunk)),
                                metadata.stream().map(item -> column(item, chunk)))
                        .toArray(ColumnVector[]::new));
    }

    private ColumnVector column(Column field, Chunk.Rows chunk) {
        RowBatch rows = chunk.rows();
        if (fetched.contains(field)) {
            return rows.column(fetched.indexOf(field));
        } else if (field.equals(View.CHANGE_TYPE)) {
            return changeTypes(rows);
        } else if (field.equals(View.COMMIT_TIMESTAMP)) {
            return column(Metadata.TIMESTAMP, chunk);
        } else if (field.equals(View.LOG_OFFSET)) {
            long base = ((Chunk.LogRows) chunk).baseOffset();
            return numbers(
                    rows,
                    row -> base + (view == View.BINLOG && endsAPair(rows, row) ? row - 1 : row));
        }
        StructVector images =
                new StructVector(
                        stored.stream()
                                .map(column -> rows.column(fetched.indexOf(column)))
                                .toArray(ColumnVector[]::new),
                        rows.size(),
                        new BitSet());
        return field.name().equals(View.BEFORE) ? before(field, images, rows) : after(images, rows);
    }

    private static ColumnVector column(Metadata item, Chunk.Rows chunk) {
        if (item == Metadata.BUCKET) {
            return numbers(chunk.rows(), row -> chunk.bucket().bucket());
        } else if (chunk instanceof Chunk.LogRows log) {
            return numbers(
                    log.rows(),
                    row ->
                            item == Metadata.OFFSET
                                    ? log.baseOffset() + row
                                    : log.commitTimeMillis());
        }
        LongVector nulls = numbers(chunk.rows(), row -> 0);
        nulls.nulls().set(0, nulls.size());
        return nulls;
    }

    private ColumnVector changeTypes(RowBatch rows) {
        byte[][] names =
                Stream.of(ChangeKind.values())
                        .map(
                                kind ->
                                        view == View.BINLOG && kind == ChangeKind.UPDATE_AFTER
                                                ? "update"
                                                : kind.name().toLowerCase(Locale.ROOT))
                        .map(name -> name.getBytes(UTF_8))
                        .toArray(byte[][]::new);
        BytesVector types = new BytesVector();
        for (int row = 0; row < rows.size(); row++) {
            types.append(names[rows.kind(row).code()]);
        }
        return types;
    }

    private static ColumnVector before(Column field, StructVector images, RowBatch rows) {
        ColumnVector before = ColumnVector.of(field.type());
        for (int row = 0; row < rows.size(); row++) {
            if (endsAPair(rows, row)) {
                before.appendFrom(images, row - 1);
            } else if (rows.kind(row) == ChangeKind.DELETE) {
                before.appendFrom(images, row);
            } else {
                before.appendNull();
            }
        }
        return before;
    }

    private static ColumnVector after(StructVector images, RowBatch rows) {
        for (int row = 0; row < rows.size(); row++) {
            images.nulls().set(row, rows.kind(row).isRetraction());
        }
        return images;
    }

    /** A batch never ends between an update's two records. */
    private static boolean endsAPair(RowBatch rows, int row) {
        return row > 0 && rows.kind(row - 1) == ChangeKind.UPDATE_BEFORE;
    }

    private static LongVector numbers(RowBatch rows, IntToLongFunction value) {
        long[] values = new long[rows.size()];
        Arrays.setAll(values, value);
        return new LongVector(values, new BitSet(0));
    }
}
