package io.flusslite.bench.contender;

import io.flusslite.bench.data.Layout;
import io.flusslite.bench.data.Row;
import io.flusslite.bench.process.Child;
import io.flusslite.bench.process.Servers;
import java.util.List;

/**
 * A system in the race.
 *
 * @param <R> a row, in the form that its Java client takes without converting
 */
public interface Contender<R> {

    /** The database of every table, which both systems start with. */
    String DATABASE = "fluss";

    String name();

    Servers servers();

    /** Has servers running that suit the aim. */
    void serve(Aim aim);

    /** The process that holds the rows. */
    Child dataServer();

    /** Makes rows ready for {@link Table#write}. */
    List<R> input(Layout layout, List<Row> rows);

    /** Creates an empty table, and returns when every bucket of it serves. */
    Table<R> createTable(String table, Layout layout, Table.Kind kind);
}
