package io.flusslite.testkit.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.table.Schema;
import io.flusslite.common.type.DataType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class GivenRowsTest {
    enum Status {
        OPEN
    }

    private record Place(String city, int[] floors) {}

    private record Order(Place shipTo, Status status, Optional<BigDecimal> price, int orderId) {}

    private static final DataType PLACE =
            DataType.row(
                    List.of(
                            new DataType.Field("floors", DataType.array(DataType.BIGINT)),
                            new DataType.Field("city", DataType.STRING)));

    private final GivenRows given =
            new GivenRows(
                    Schema.builder()
                            .column("status", DataType.STRING)
                            .column("order_id", DataType.BIGINT)
                            .column("price", DataType.decimal(9, 2))
                            .column("ship_to", PLACE)
                            .primaryKey("order_id")
                            .build());

    @Test
    void everyFormOfARowGivesTheValuesThatTheTableWouldReturn() {
        BigDecimal price = new BigDecimal("1.5");
        Row named = Row.withNames();
        named.setField("order_id", 7L);
        named.setField("status", "OPEN");
        named.setField("price", price);
        named.setField("ship_to", List.of(List.of(2), "Oslo"));

        for (Object row :
                List.of(
                        new Order(
                                new Place("Oslo", new int[] {2}),
                                Status.OPEN,
                                Optional.of(price),
                                7),
                        Row.of("OPEN", 7, price, Row.of(new Long[] {2L}, "Oslo")),
                        named)) {
            assertThat(given.values(row))
                    .containsExactly(
                            "OPEN", 7L, new BigDecimal("1.50"), List.of(List.of(2L), "Oslo"));
            assertThat(given.key(row)).containsExactly(7L);
        }
        assertThat(given.values(new Order(null, null, Optional.empty(), 7)))
                .containsExactly(null, 7L, null, null);
    }

    @Test
    void aKeyNeedsNoOtherField() {
        record Key(long orderId) {}

        assertThat(given.key(new Key(7))).containsExactly(7L);
        assertThat(given.key(Row.of(7))).containsExactly(7L);
        assertThatThrownBy(() -> given.values(new Key(7)))
                .hasMessageContaining("Key has no field for column 'status'");
    }

    @Test
    void aRowThatDoesNotFitIsRefusedWithTheFieldsName() {
        record Stray(long orderNumber) {}
        record Twice(long orderId, long orderID) {}

        assertThatThrownBy(() -> given.values(new Stray(1)))
                .hasMessageContaining(
                        "Stray's field 'orderNumber' matches none of the columns [status, order_id,");
        assertThatThrownBy(() -> given.key(new Twice(1, 2)))
                .hasMessageContaining("two fields for column 'order_id'");
        assertThatThrownBy(() -> given.values(Row.of("OPEN", 7)))
                .hasMessageContaining(
                        "one value for each of [status, order_id, price, ship_to], but got 2");
        assertThatThrownBy(() -> given.values(Row.of("OPEN", "7", null, null)))
                .hasMessageContainingAll("Column 'order_id'", "does not fit type BIGINT");
        assertThatThrownBy(() -> given.values(7)).hasMessageContaining("The Integer 7 is no row");
    }
}
