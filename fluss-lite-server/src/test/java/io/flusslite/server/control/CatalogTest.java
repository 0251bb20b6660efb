package io.flusslite.server.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusslite.common.admin.Database;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.CatalogMessages.CreateDatabase;
import io.flusslite.common.protocol.CatalogMessages.CreatePartition;
import io.flusslite.common.protocol.CatalogMessages.CreateTable;
import io.flusslite.common.protocol.CatalogMessages.DropDatabase;
import io.flusslite.common.table.BucketId;
import io.flusslite.common.table.Partition;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import io.flusslite.common.table.ViewDefinition;
import io.flusslite.common.table.ViewInfo;
import io.flusslite.server.WordTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CatalogTest {
    private static final TablePath PATH = new TablePath("db", "words");
    private static final TableDefinition BY_ID =
            new TableDefinition(
                    WordTable.PLAIN,
                    List.of("id"),
                    Map.of("bucket.num", "25000"),
                    Optional.empty(),
                    Map.of());

    private final Catalog catalog = new Catalog();
    private final AtomicLong ids = new AtomicLong();

    @BeforeEach
    void createDatabase() {
        catalog.add(catalog.planDatabase(new CreateDatabase(Database.named("db"), 1)));
    }

    @Test
    void aRepeatedCreateIsNoClashButAnotherCallersIs() {
        TableInfo table = create(BY_ID, 7);

        assertThat(create(BY_ID, 7)).isEqualTo(table);
        assertThatThrownBy(() -> create(BY_ID, 8)).hasMessage("Table db.words already exists.");
        assertThatThrownBy(() -> catalog.planDatabase(new CreateDatabase(Database.named("db"), 2)))
                .hasMessage("Database db already exists.");
    }

    @Test
    void aPartitionIsKnownByItsValueHoweverThatIsSpelled() {
        long table = create(BY_ID, 1).id();
        Partition seven = addPartition(table, "007", 1);

        assertThat(seven.values()).containsExactly("7");
        assertThatThrownBy(() -> addPartition(table, "7", 2))
                .hasMessageContaining("already exists");

        catalog.remove(Scope.partition(table, seven.id()));
        assertThat(catalog.contains(new BucketId(table, seven.id(), 0))).isFalse();
        assertThat(addPartition(table, "7", 3).id()).isNotEqualTo(seven.id());
    }

    @Test
    void aTableHasALimitOnAllItsBuckets() {
        long table = create(BY_ID, 1).id();
        addPartition(table, "1", 1);
        addPartition(table, "2", 2);

        assertThatThrownBy(() -> addPartition(table, "3", 3))
                .hasMessageContaining("2 partitions of 25000 buckets in db.words");
    }

    @Test
    void mistakesNameWhatWasMeant() {
        assertThatThrownBy(
                        () ->
                                create(
                                        TableDefinition.of(
                                                WordTable.PLAIN, Map.of("table.log.tll", "1d")),
                                        1))
                .hasMessageContaining("Did you mean 'table.log.ttl'?");
        create(BY_ID, 1);

        assertThatThrownBy(() -> catalog.table(new TablePath("db", "wrods")))
                .hasMessageContaining("did you mean words?");
        assertThatThrownBy(() -> catalog.table(new TablePath("bd", "words")))
                .hasMessageContaining("did you mean db?");
        assertThatThrownBy(() -> catalog.planDrop(new DropDatabase("db", false)))
                .hasMessageContaining("CASCADE");
    }

    private TableInfo create(TableDefinition definition, long token) {
        Catalog.TableEntry entry =
                catalog.planTable(
                        new CreateTable(PATH, definition, token), 1, ids::incrementAndGet, 0);
        catalog.add(entry);
        return entry.table();
    }

    private Partition addPartition(long table, String value, long token) {
        Catalog.PartitionEntry entry =
                catalog.planPartition(
                        new CreatePartition(table, List.of(value), false, token),
                        ids::incrementAndGet);
        catalog.add(entry);
        return entry.partition();
    }

    @Test
    void storesNoSecurityOptionWithATableADatabaseOrAView() {
        long table = create(BY_ID, 1).id();
        TablePath other = new TablePath("db", "other");
        for (String key :
                List.of(
                        "client.security.sasl.password",
                        "client.security.protocol",
                        "properties.Client.Security.x")) {
            Map<String, String> options = Map.of(key, "hunter22");
            List<Runnable> attempts =
                    List.of(
                            () ->
                                    catalog.planTable(
                                            new CatalogMessages.CreateTable(
                                                    other, BY_ID.withOptions(options), 2),
                                            1,
                                            ids::incrementAndGet,
                                            0),
                            () ->
                                    catalog.planAlter(
                                            new CatalogMessages.AlterOptions(
                                                    table, options, List.of())),
                            () ->
                                    catalog.planDatabase(
                                            new CreateDatabase(
                                                    new Database("new", Optional.empty(), options),
                                                    3)),
                            () -> catalog.planAlter(new Database("db", Optional.empty(), options)),
                            () ->
                                    catalog.planView(
                                            new ViewInfo(
                                                    4,
                                                    other,
                                                    new ViewDefinition(
                                                            List.of(),
                                                            "q",
                                                            "q",
                                                            Optional.empty(),
                                                            options))));
            assertThat(attempts)
                    .allSatisfy(
                            attempt ->
                                    assertThatThrownBy(attempt::run)
                                            .hasMessageContaining("'" + key + "' cannot be stored")
                                            .hasMessageNotContaining("hunter22"));
        }
    }
}
