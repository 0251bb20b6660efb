package io.flusslite.bench.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusslite.bench.data.Layout.NumberColumn;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.util.List;
import java.util.stream.StreamSupport;

/** The first rows of TPC-H's {@code lineitem} at scale factor 1, with all sixteen columns. */
public final class LineItems {
    private static final int CENTS = 100;
    private static final Layout LAYOUT =
            new Layout(
                    List.of(
                            new NumberColumn("l_orderkey", NumberType.BIGINT),
                            new NumberColumn("l_linenumber", NumberType.INT),
                            new NumberColumn("l_partkey", NumberType.BIGINT),
                            new NumberColumn("l_suppkey", NumberType.BIGINT),
                            new NumberColumn("l_quantity", NumberType.DECIMAL),
                            new NumberColumn("l_extendedprice", NumberType.DECIMAL),
                            new NumberColumn("l_discount", NumberType.DECIMAL),
                            new NumberColumn("l_tax", NumberType.DECIMAL),
                            new NumberColumn("l_shipdate", NumberType.DATE),
                            new NumberColumn("l_commitdate", NumberType.DATE),
                            new NumberColumn("l_receiptdate", NumberType.DATE)),
                    List.of(
                            "l_returnflag",
                            "l_linestatus",
                            "l_shipinstruct",
                            "l_shipmode",
                            "l_comment"),
                    2);

    private LineItems() {}

    public static DataSet generate(int count) {
        List<Row> rows =
                StreamSupport.stream(new LineItemGenerator(1, 1, 1).spliterator(), false)
                        .limit(count)
                        .map(LineItems::row)
                        .toList();
        return new DataSet("lineitem", LAYOUT, rows);
    }

    private static Row row(LineItem item) {
        long[] numbers = {
            item.getOrderKey(),
            item.getLineNumber(),
            item.getPartKey(),
            item.getSupplierKey(),
            item.getQuantity() * CENTS,
            item.getExtendedPriceInCents(),
            item.getDiscountPercent(),
            item.getTaxPercent(),
            item.getShipDate(),
            item.getCommitDate(),
            item.getReceiptDate()
        };
        byte[][] texts = {
            item.getReturnFlag().getBytes(UTF_8),
            item.getStatus().getBytes(UTF_8),
            item.getShipInstructions().getBytes(UTF_8),
            item.getShipMode().getBytes(UTF_8),
            item.getComment().getBytes(UTF_8)
        };
        return new Row(numbers, texts);
    }
}
