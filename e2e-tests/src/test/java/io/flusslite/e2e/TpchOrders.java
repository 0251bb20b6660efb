package io.flusslite.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.trino.tpch.Distributions;
import io.trino.tpch.Order;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.TextPool;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** TPC-H's orders and seeded changes to them. It remembers what a table of them must hold. */
final class TpchOrders {
    static final TypeInformation<Row> ROW_TYPE =
            Types.ROW(
                    Types.LONG,
                    Types.LONG,
                    Types.STRING,
                    Types.BIG_DEC,
                    Types.LOCAL_DATE,
                    Types.STRING);

    private static final int STATUS = 2;
    private static final int PRICE = 3;

    private final Map<Long, Row> current = new TreeMap<>();
    private final Random random = new Random(1);
    private final Iterator<Order> unplaced;

    TpchOrders() {
        Distributions words = Distributions.getDefaultDistributions();
        // The standard pool of words for comments is 300 MB, and takes seconds to make.
        unplaced = new OrderGenerator(1, 1, 1, words, new TextPool(1 << 20, words)).iterator();
    }

    /** Inserts of the next orders. */
    List<Row> place(int count) {
        List<Row> inserts = new ArrayList<>();
        while (inserts.size() < count) {
            Order order = unplaced.next();
            Row row =
                    Row.of(
                            order.getOrderKey(),
                            order.getCustomerKey(),
                            String.valueOf(order.getOrderStatus()),
                            BigDecimal.valueOf(order.getTotalPriceInCents(), 2),
                            LocalDate.ofEpochDay(order.getOrderDate()),
                            order.getComment());
            current.put(order.getOrderKey(), row);
            inserts.add(row);
        }
        return inserts;
    }

    /** Updates a tenth of the orders, deletes a twentieth, and places a thousand. */
    List<Row> change() {
        List<Row> changes = new ArrayList<>();
        for (Row old : List.copyOf(current.values())) {
            int dice = random.nextInt(20);
            if (dice == 0) {
                current.remove(key(old));
                changes.add(as(RowKind.DELETE, old));
            } else if (dice <= 2) {
                Row updated = Row.copy(old);
                updated.setField(STATUS, "F");
                updated.setField(PRICE, old.<BigDecimal>getFieldAs(PRICE).add(BigDecimal.ONE));
                current.put(key(old), updated);
                changes.add(as(RowKind.UPDATE_BEFORE, old));
                changes.add(as(RowKind.UPDATE_AFTER, updated));
            }
        }
        changes.addAll(place(1_000));
        return changes;
    }

    /** The orders after all changes so far, by key. */
    Map<Long, Row> current() {
        return Collections.unmodifiableMap(current);
    }

    /**
     * The orders that a changelog leaves. It fails on one that is not valid: an insert of a key
     * that is there, half an update, or a retraction of anything but the key's last row.
     */
    static Map<Long, Row> replay(List<Row> changelog) {
        Map<Long, Row> orders = new TreeMap<>();
        Set<Long> midUpdate = new HashSet<>();
        for (Row change : changelog) {
            RowKind kind = change.getKind();
            Row row = as(RowKind.INSERT, change);
            assertThat(midUpdate.remove(key(row)))
                    .as("%s follows a -U", change)
                    .isEqualTo(kind == RowKind.UPDATE_AFTER);
            if (kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER) {
                assertThat(orders.put(key(row), row)).as("the row before %s", change).isNull();
            } else {
                assertThat(orders.remove(key(row))).as("the row before %s", change).isEqualTo(row);
            }
            if (kind == RowKind.UPDATE_BEFORE) {
                midUpdate.add(key(row));
            }
        }
        return orders;
    }

    private static long key(Row order) {
        return order.<Long>getFieldAs(0);
    }

    private static Row as(RowKind kind, Row order) {
        Row copy = Row.copy(order);
        copy.setKind(kind);
        return copy;
    }
}
