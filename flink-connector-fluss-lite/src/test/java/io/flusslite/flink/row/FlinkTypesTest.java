package io.flusslite.flink.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.ZonedTimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class FlinkTypesTest {
    static final List<String> TYPES =
            List.of(
                    "BOOLEAN",
                    "TINYINT",
                    "SMALLINT",
                    "INT",
                    "BIGINT",
                    "FLOAT",
                    "DOUBLE",
                    "DECIMAL(18, 4)",
                    "DECIMAL(19, 0)",
                    "CHAR(30)",
                    "VARCHAR(40)",
                    "STRING",
                    "BINARY(20)",
                    "VARBINARY(21)",
                    "BYTES",
                    "DATE",
                    "TIME(3)",
                    "TIMESTAMP(3)",
                    "TIMESTAMP(9)",
                    "TIMESTAMP_LTZ(3)",
                    "TIMESTAMP_LTZ(9)",
                    "ARRAY<INT NOT NULL>",
                    "ARRAY<ARRAY<STRING>>",
                    "MULTISET<STRING>",
                    "MAP<STRING, DECIMAL(30, 2)>",
                    "MAP<INT NOT NULL, ROW<a TIMESTAMP(9), b ARRAY<BYTES>>>",
                    "ROW<a STRING 'a comment', b ROW<c DOUBLE NOT NULL, d MAP<INT, INT>>>");

    static LogicalType parse(String type) {
        return LogicalTypeParser.parse(type, FlinkTypesTest.class.getClassLoader());
    }

    @Test
    void everyTypeComesBackAsItWas() {
        for (String text : TYPES) {
            for (LogicalType type : List.of(parse(text), parse(text + " NOT NULL"))) {
                assertThat(FlinkTypes.toFlink(FlinkTypes.fromFlink(type))).isEqualTo(type);
            }
        }
    }

    @Test
    void anUnsupportedTypeSaysWhatToUse() {
        assertThatThrownBy(() -> FlinkTypes.fromFlink(new ZonedTimestampType()))
                .hasMessageContaining("Use TIMESTAMP_LTZ instead");
        assertThatThrownBy(() -> FlinkTypes.fromFlink(parse("ARRAY<INTERVAL DAY TO SECOND>")))
                .hasMessageContaining("BIGINT that counts milliseconds");
        assertThatThrownBy(() -> FlinkTypes.fromFlink(DataTypes.VARIANT().getLogicalType()))
                .hasMessageContainingAll("VARIANT", "STRING or BYTES");
    }

    @Test
    void kindsHaveTheSameCodesAsInFlink() {
        for (RowKind kind : RowKind.values()) {
            assertThat(FlinkTypes.changeKind(kind).symbol()).isEqualTo(kind.shortString());
            assertThat(FlinkTypes.changeKind(kind).code()).isEqualTo(kind.toByteValue());
        }
    }
}
