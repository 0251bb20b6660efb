package io.flusslite.e2e.differential;

import io.flusslite.testkit.junit.TestTable;
import io.flusslite.testkit.rows.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.types.Row;

/** A random table {@code t}, and a plain model of what has been written to it. */
final class RandomTable {
    private static final int PLAIN_COLUMNS = 8;
    private static final int ROWS_PER_WRITE = 500;

    private final Random random;
    private final Map<String, Domain> columns = new LinkedHashMap<>();
    private final List<String> partitionKey;
    private final List<String> primaryKey = new ArrayList<>();
    private final List<String> bucketKey;
    private final int buckets;

    private final Map<Object, Row> live = new LinkedHashMap<>();
    private final List<Row> written = new ArrayList<>();

    /** Any four seeds in a row give the four kinds: with and without a key and partitions. */
    RandomTable(int seed, Random random) {
        this.random = random;
        partitionKey =
                seed / 2 % 2 == 0
                        ? List.of()
                        : random.nextInt(3) > 0 ? List.of("p") : List.of("p", "q");
        List<String> key = shuffled(List.of("k", "n"));
        bucketKey = key.subList(0, random.nextInt(seed % 2, 3));
        buckets = random.nextInt(2, 4);
        if (seed % 2 == 1) {
            primaryKey.addAll(key);
            partitionKey.forEach(
                    name -> primaryKey.add(random.nextInt(primaryKey.size() + 1), name));
        }
        Map<String, Domain> all =
                new TreeMap<>(Map.of("k", pick(Domain.SCALARS), "n", Domain.SERIAL));
        partitionKey.forEach(name -> all.put(name, pick(Domain.SCALARS)));
        for (int i = 0; i < PLAIN_COLUMNS; i++) { // In turn, so that four seeds have every type.
            all.put("c" + i, Domain.ALL.get(Math.floorMod(seed + 4 * i, Domain.ALL.size())));
        }
        shuffled(all.keySet()).forEach(name -> columns.put(name, all.get(name)));
    }

    String ddl() {
        return "CREATE TABLE t (%s%s)%s WITH ('bucket.num' = '%d',%s 'table.log.tiered.local-segments' = '1', 'scan.partition.discovery.interval' = '200ms')"
                .formatted(
                        names().stream()
                                .map(name -> name + " " + domain(name).type())
                                .collect(Collectors.joining(", ")),
                        isKeyed()
                                ? ", PRIMARY KEY ("
                                        + String.join(", ", primaryKey)
                                        + ") NOT ENFORCED"
                                : "",
                        partitionKey.isEmpty()
                                ? ""
                                : " PARTITIONED BY (" + String.join(", ", partitionKey) + ")",
                        buckets,
                        bucketKey.isEmpty()
                                ? ""
                                : " 'bucket.key' = '" + String.join(",", bucketKey) + "',");
    }

    boolean isKeyed() {
        return !primaryKey.isEmpty();
    }

    List<String> names() {
        return List.copyOf(columns.keySet());
    }

    Domain domain(String column) {
        return columns.get(column);
    }

    /** The columns that decide where a row is. */
    List<String> placingColumns() {
        return Stream.concat(Stream.of("k", "n"), partitionKey.stream()).toList();
    }

    /** The columns that pick one bucket. In a primary-key table they are a key or a prefix. */
    List<String> bucketColumns() {
        return Stream.concat(bucketKey.stream(), partitionKey.stream()).toList();
    }

    /** What a query should see. */
    List<Row> rows() {
        return List.copyOf(isKeyed() ? live.values() : written);
    }

    /** Any row that was written, though it may since have been replaced or deleted. */
    Row anyRow() {
        return pick(written);
    }

    Object value(Row row, String column) {
        return row.getField(names().indexOf(column));
    }

    /** Writes rows that are much alike, so that statistics tell their batches from others. */
    void writeTo(TestTable table) {
        List<List<Object>> choices = names().stream().map(this::choices).toList();
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < ROWS_PER_WRITE; i++) {
            Row row = Row.of(choices.stream().map(this::pick).toArray());
            if (isKeyed() && !written.isEmpty() && random.nextInt(5) == 0) {
                Row replaced = anyRow();
                primaryKey.forEach(
                        name -> row.setField(names().indexOf(name), value(replaced, name)));
            }
            rows.add(row);
        }
        written.addAll(rows);
        if (!isKeyed()) {
            table.appendAll(rows);
            return;
        }
        List<Row> deleted = Stream.generate(this::anyRow).limit(ROWS_PER_WRITE / 10).toList();
        table.upsertAll(rows).deleteAll(deleted);
        rows.forEach(row -> live.put(key(row), row));
        deleted.forEach(row -> live.remove(key(row)));
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> List<T> shuffled(Collection<T> items) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }

    private List<Object> choices(String column) {
        List<?> values = domain(column).values();
        int width =
                partitionKey.contains(column)
                        ? (column.equals("p") ? 2 : 1)
                        : column.equals("n") ? 150 : 3;
        int from = random.nextInt(1 - width, values.size());
        List<Object> choices =
                new ArrayList<>(
                        values.subList(Math.max(0, from), Math.min(from + width, values.size())));
        if (!primaryKey.contains(column)
                && !partitionKey.contains(column)
                && random.nextBoolean()) {
            if (random.nextInt(4) == 0) {
                choices.clear();
            }
            choices.add(null);
        }
        return choices;
    }

    private Object key(Row row) {
        return Values.comparable(primaryKey.stream().map(name -> value(row, name)).toList());
    }
}
