package io.flusslite.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.admin.Database;
import io.flusslite.common.admin.LogBounds;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.e2e.Testbed;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class AdminIT extends ClientFixture {
    @Test
    void databasesAreCreatedListedAndDropped() {
        String name = bed.database() + " ü/..";
        Database database = new Database(name, Optional.of("why"), Map.of("owner", "ops"));
        TableDefinition definition = logTable(1).definition();

        admin().createDatabase(database);
        admin().createTable(new TablePath(name, "t"), definition);

        assertThat(admin().databases()).contains(database, Database.named("fluss"));
        assertFails(() -> admin().createDatabase(database), ErrorCode.DATABASE_EXISTS, name);
        assertFails(() -> admin().dropDatabase(name), ErrorCode.DATABASE_NOT_EMPTY, name);
        admin().dropDatabaseCascade(name);
        assertFails(() -> admin().dropDatabase(name), ErrorCode.DATABASE_NOT_FOUND, name);
        assertThat(admin().findTable(new TablePath(name, "t"))).isEmpty();
    }

    @Test
    void tablesAreCreatedListedAndDropped() {
        TableInfo table = logTable(3);
        keyedTable(1);

        assertThat(table.bucketCount()).isEqualTo(3);
        assertThat(admin().findTable(table.path())).contains(table);
        assertThat(admin().tables(bed.database())).containsExactly("keyed", "log");
        assertThat(admin().partitions(table)).containsExactly(Partition.WHOLE_TABLE);
        assertFails(() -> logTable(1), ErrorCode.TABLE_EXISTS, "log");
        assertFails(
                () -> create("t", List.of(), Map.of("table.log.tll", "1d")),
                ErrorCode.INVALID_ARGUMENT,
                "Did you mean 'table.log.ttl'?");
        admin().dropTable(table.path());
        assertThat(admin().findTable(table.path())).isEmpty();
        assertFails(() -> admin().dropTable(table.path()), ErrorCode.TABLE_NOT_FOUND, "log");
        assertFails(
                () -> admin().logBounds(List.of(bucket(table, 0))),
                ErrorCode.TABLE_NOT_FOUND,
                "dropped");
    }

    @Test
    void aPartitionIsKnownByItsValueHoweverThatIsWritten() {
        TableInfo table = create("t", List.of("id"), Map.of());

        Partition seven = admin().createPartition(table, List.of("007"));

        assertThat(admin().partitions(table))
                .containsExactly(new Partition(seven.id(), List.of("7")));
        assertFails(
                () -> admin().createPartition(table, List.of("7")),
                ErrorCode.PARTITION_EXISTS,
                "7");
        admin().dropPartition(table, List.of("+7"));
        assertFails(
                () -> admin().dropPartition(table, List.of("7")),
                ErrorCode.PARTITION_NOT_FOUND,
                "[7]");
        assertFails(
                () -> admin().createPartition(logTable(1), List.of()),
                ErrorCode.INVALID_ARGUMENT,
                "not partitioned");
    }

    @Test
    void offsetsAreFoundByCommitTime() {
        TableInfo table = logTable(1);
        List<BucketId> buckets = List.of(bucket(table, 0));
        assertThat(admin().logBounds(buckets, 1))
                .containsExactly(new LogBounds(buckets.get(0), 0, 0, OptionalLong.of(0)));

        insert(table, 0, 3);
        long between = System.currentTimeMillis() + 1;
        Testbed.eventually().until(() -> System.currentTimeMillis() >= between);
        insert(table, 3, 5);

        assertThat(admin().logBounds(buckets))
                .containsExactly(new LogBounds(buckets.get(0), 0, 5, OptionalLong.empty()));
        assertThat(admin().logBounds(buckets, between).get(0).offsetAtTimestamp()).hasValue(3);
        assertThat(admin().logBounds(buckets, Long.MAX_VALUE).get(0).offsetAtTimestamp())
                .hasValue(5);
    }
}
