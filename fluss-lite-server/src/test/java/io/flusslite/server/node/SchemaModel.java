package io.flusslite.server.node;

import io.flusslite.common.table.ColumnChange;
import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A table as plain maps. A value is kept under its column's serial number, which no name shares.
 */
final class SchemaModel {
    /** A type, and values that need it: they fit no rung before it. */
    record Rung(DataType type, IntFunction<Object> value) {}

    /** A non-key column, whose type is a rung of one of {@link #LADDERS}. */
    record Field(int serial, String name, int ladder, int rung) {
        DataType type() {
            return LADDERS.get(ladder).get(rung).type();
        }
    }

    /** A value, and the first rung that holds it. */
    record Cell(Object value, int rung) {}

    /** A change in the log, and the version of the schema that it is stored with. */
    record Entry(String kind, int key, Map<Integer, Cell> cells, int version) {}

    static final LocalDateTime NOON = LocalDateTime.of(2020, 1, 1, 12, 0);

    static final List<List<Rung>> LADDERS =
            List.of(
                    List.of(
                            new Rung(DataType.TINYINT, n -> (byte) -n),
                            new Rung(DataType.INT, n -> 70_000 + n),
                            new Rung(DataType.BIGINT, n -> (1L << 40) + n)),
                    List.of(
                            new Rung(DataType.FLOAT, n -> n - 20.5f),
                            new Rung(DataType.DOUBLE, n -> n + 0.1)),
                    List.of(
                            new Rung(DataType.decimal(4, 1), n -> BigDecimal.valueOf(n, 1)),
                            new Rung(
                                    DataType.decimal(9, 3),
                                    n -> BigDecimal.valueOf(10L * n + 1, 3)),
                            new Rung(
                                    DataType.decimal(30, 3),
                                    n -> BigDecimal.TEN.pow(20).add(BigDecimal.valueOf(n)))),
                    List.of(
                            new Rung(DataType.scalar(DataType.Kind.VARCHAR, 3), n -> "é" + n),
                            new Rung(DataType.STRING, n -> "long " + n)),
                    List.of(
                            new Rung(
                                    DataType.scalar(DataType.Kind.TIMESTAMP, 0), NOON::plusSeconds),
                            new Rung(
                                    DataType.scalar(DataType.Kind.TIMESTAMP, 3),
                                    n -> NOON.plusSeconds(n).plusNanos(1_000_000)),
                            new Rung(
                                    DataType.scalar(DataType.Kind.TIMESTAMP, 9),
                                    n -> NOON.plusSeconds(n).plusNanos(1))),
                    List.of(new Rung(DataType.array(DataType.INT), n -> List.of(n, n))));

    /** The non-key columns of each version of the schema. */
    final List<List<Field>> versions = new ArrayList<>();

    final List<Entry> log = new ArrayList<>();
    final SortedMap<Integer, Map<Integer, Cell>> rows = new TreeMap<>();
    private final boolean keyed;
    private final Random random;
    private int serials;

    SchemaModel(boolean keyed, Random random) {
        this.keyed = keyed;
        this.random = random;
        versions.add(
                IntStream.range(0, LADDERS.size())
                        .mapToObj(i -> new Field(serials++, "c" + i, i, 0))
                        .toList());
    }

    Schema firstSchema() {
        Schema.Builder schema = Schema.builder().column("id", DataType.INT);
        versions.get(0).forEach(field -> schema.column(field.name(), field.type()));
        return (keyed ? schema.primaryKey("id") : schema).build();
    }

    int version() {
        return versions.size() - 1;
    }

    /** Makes the next version. Names come from a small pool, so those of dropped columns return. */
    List<ColumnChange> alter() {
        List<Field> fields = new ArrayList<>(versions.get(version()));
        List<ColumnChange> changes = new ArrayList<>();
        for (int wanted = 1 + random.nextInt(3); changes.size() < wanted; ) {
            int at = random.nextInt(fields.size());
            Field old = fields.get(at);
            String name = "c" + random.nextInt(8);
            boolean isFree = fields.stream().noneMatch(field -> field.name().equals(name));
            int choice = random.nextInt(8);
            if (choice < 2 && isFree) {
                Field added = new Field(serials++, name, random.nextInt(LADDERS.size()), 0);
                fields.add(added);
                changes.add(ColumnChange.add(name, added.type()));
            } else if (choice == 2 && fields.size() > 2) {
                changes.add(ColumnChange.drop(fields.remove(at).name()));
            } else if (choice == 3 && isFree) {
                fields.set(at, new Field(old.serial(), name, old.ladder(), old.rung()));
                changes.add(ColumnChange.rename(old.name(), name));
            } else if (choice == 4) {
                changes.add(ColumnChange.moveFirst(old.name()));
            } else if (choice > 4 && old.rung() + 1 < LADDERS.get(old.ladder()).size()) {
                fields.set(at, new Field(old.serial(), old.name(), old.ladder(), old.rung() + 1));
                changes.add(ColumnChange.widen(old.name(), fields.get(at).type()));
            }
        }
        versions.add(fields);
        return changes;
    }

    /** Writes a row as a writer of some version would, and returns its values by column name. */
    Map<String, Object> write(int version, int key, boolean small) {
        Map<Integer, Cell> cells = new HashMap<>(rows.getOrDefault(key, Map.of()));
        Map<String, Object> named = new HashMap<>(Map.of("id", key));
        for (Field field : versions.get(version)) {
            cells.remove(field.serial());
            if (random.nextInt(6) > 0) {
                int rung = small ? 0 : field.rung();
                Object value =
                        LADDERS.get(field.ladder()).get(rung).value().apply(random.nextInt(90));
                cells.put(field.serial(), new Cell(value, rung));
                named.put(field.name(), as(field, value));
            }
        }
        if (!keyed) {
            log.add(new Entry("+I", key, cells, version));
            return named;
        }
        Map<Integer, Cell> before = rows.put(key, cells);
        if (before != null) {
            log.add(new Entry("-U", key, before, version()));
        }
        log.add(new Entry(before == null ? "+I" : "+U", key, cells, version()));
        return named;
    }

    /** Whether a reader that began at a version must fail on a column of an entry. */
    boolean isUnreadable(Entry entry, int readerVersion, Field field) {
        Cell cell = entry.cells().get(field.serial());
        return (entry.version() > readerVersion
                        && versions.get(entry.version()).stream()
                                .noneMatch(f -> f.serial() == field.serial()))
                || (cell != null && cell.rung() > field.rung());
    }

    /** What a reader of the key and some columns gets, as text. */
    static String text(Entry entry, List<Field> fields) {
        List<Object> values = new ArrayList<>(List.of(entry.key()));
        for (Field field : fields) {
            Cell cell = entry.cells().get(field.serial());
            values.add(cell == null ? "null" : as(field, cell.value()));
        }
        return entry.kind() + values;
    }

    static Object as(Field field, Object value) {
        return switch (field.type().kind()) {
            case DOUBLE -> ((Number) value).doubleValue();
            case DECIMAL -> ((BigDecimal) value).setScale(field.type().scale());
            default -> value;
        };
    }
}
