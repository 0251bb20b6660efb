package io.flusslite.e2e.table;

import static io.flusslite.e2e.table.Tables.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.error.FlussLiteException;
import io.flusslite.e2e.Testbed;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake gets a message with its cause, and changes nothing. */
class SqlRefusalsIT {
    @RegisterExtension final Testbed bed = new Testbed();

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            CREATE TABLE x (n INT) WITH ('bucket.nun' = '2')                          | Did you mean 'bucket.num'?
            CREATE TABLE x (n INT) WITH ('scan.startup.mode' = 'newest')              | expected one of
            CREATE TABLE x (n INT) WITH ('client.request-timout' = '1s')              | Did you mean 'client.request-timeout'?
            CREATE TABLE x (n INT) WITH ('sink.delivery-guarantee' = 'none') | expected one of
            CREATE TABLE x (n INT) WITH ('connector' = 'datagen')                     | use CREATE TEMPORARY TABLE
            CREATE TABLE x (n INT) DISTRIBUTED BY RANGE (n) INTO 2 BUCKETS            | not RANGE
            CREATE TABLE x (n INT) DISTRIBUTED INTO 2 BUCKETS WITH ('bucket.num' = '3') | the DISTRIBUTED clause says 2
            CREATE TABLE x (n INT, v VARIANT)                                         | Column 'v': fluss-lite cannot store type VARIANT
            CREATE TABLE x (n INT, o BIGINT METADATA FROM 'ofset')                    | with one of [bucket, offset, timestamp]
            CREATE TABLE nowhere.x (n INT)                                            | Database nowhere does not exist
            ALTER TABLE t ADD extra INT NOT NULL                                      | cannot be added as NOT NULL
            ALTER TABLE t ADD DISTRIBUTION INTO 2 BUCKETS                             | ALTER TABLE, other than
            SELECT * FROM x                                                           | Object 'x' not found
            SELECT * FROM `x$changelog`                                               | Object 'x$changelog' not found
            SELECT * FROM t /*+ OPTIONS('scan.paralelism' = '2') */                   | Did you mean 'scan.parallelism'?
            SELECT * FROM t /*+ OPTIONS('bucket.num' = '9') */                        | where it is 1
            SELECT * FROM t /*+ OPTIONS('table.log.ttl' = '1h') */                    | A statement cannot set it to '1h'
            CREATE TABLE x (n INT) WITH ('table' = 't')                               | Remove them, or use CREATE TEMPORARY
            SELECT * FROM t /*+ OPTIONS('scan.startup.mode' = 'timestamp', 'scan.startup.timestamp' = '0') */            | A batch query reads the current rows
            INSERT INTO t /*+ OPTIONS('sink.ignore-delet' = 'true') */ VALUES (1, '') | Did you mean 'sink.ignore-delete'?
            INSERT OVERWRITE t VALUES (1, '')                                         | INSERT OVERWRITE is not supported
            INSERT INTO t VALUES (CAST(NULL AS INT), '')                              | Column 'id' is NOT NULL
            INSERT INTO t SELECT 2, REPEAT(word, 5000000) FROM t                      | the limit is 16777216
            UPDATE t SET id = 2 WHERE id = 1                                          | primary key
            CREATE CATALOG c WITH ('type' = 'fluss-lite')                             | Set option 'bootstrap.servers'
            CREATE CATALOG c WITH ('type' = 'fluss-lite', 'default-databse' = 'd')    | Did you mean 'default-database'?
            """)
    void isRefused(String statement, String message) throws Exception {
        Tables tables = new Tables(bed);
        TableEnvironment sql = bed.batchSql(1);
        run(sql, "CREATE TABLE t (id INT, word STRING, PRIMARY KEY (id) NOT ENFORCED)");
        tables.append("t", 1, "kept");

        assertThatThrownBy(() -> run(sql, statement)).hasStackTraceContaining(message);
        assertThat(sql.listTables()).containsExactly("t");
        assertThat(tables.log("t")).containsExactly("+I[1, kept]");
    }

    @Test
    void aServerThatIsNotThereIsNamedPromptly() throws Exception {
        TableEnvironment sql = bed.batchSql(1);
        try (Socket unused = new Socket()) {
            unused.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String address = "127.0.0.1:" + unused.getLocalPort();
            Instant start = Instant.now();

            assertThatThrownBy(
                            () ->
                                    run(
                                            sql,
                                            "CREATE CATALOG c WITH ('type' = 'fluss-lite', 'bootstrap.servers' = '"
                                                    + address
                                                    + "')"))
                    .satisfies(
                            e ->
                                    assertThat(
                                                    ExceptionUtils.findThrowable(
                                                                    e, FlussLiteException.class)
                                                            .orElseThrow())
                                            .hasMessageContaining(address));
            assertThat(Duration.between(start, Instant.now())).isLessThan(Duration.ofSeconds(30));
        }
    }
}
