package io.flusslite.server;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses SERVER =
            new ClassFileImporter()
                    .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                    .importPackages("io.flusslite.server");

    /** Lowest first. A package may use its own layer and those before it. */
    private static final List<List<String>> LAYERS =
            List.of(
                    List.of("replication", "control", "retention", "access", "response"),
                    List.of(
                            "disk",
                            "log",
                            "kv",
                            "metastore",
                            "remote",
                            "rpc",
                            "peer",
                            "ingest",
                            "export"),
                    List.of("tiering", "bucket", "coordinator", "tablet", "gate"),
                    List.of("node", "http", "cli"));

    @Test
    void packagesHaveNoCycle() {
        slices().matching("io.flusslite.server.(*)..").should().beFreeOfCycles().check(SERVER);
    }

    @Test
    void everyPackageIsInALayerAndUsesNoHigherOne() {
        noClasses().should().resideOutsideOfPackages(packages(LAYERS)).check(SERVER);
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.subList(0, layer)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(layer, LAYERS.size())))
                    .check(SERVER);
        }
    }

    @Test
    void whatDecidesHasNoClockThreadFileOrSocket() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(LAYERS.subList(0, 1)))
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(io|net|nio\\.file|nio\\.channels|util\\.concurrent)\\..*"
                                + "|java\\.lang\\.(Thread|System)|java\\.util\\.(Random|UUID)"
                                + "|java\\.time\\.(Clock|Instant|InstantSource)")
                .check(SERVER);
    }

    @ParameterizedTest
    @CsvSource({
        "org.rocksdb.., kv",
        "org.apache.zookeeper.., metastore",
        "org.apache.curator.., metastore",
        "io.netty.., rpc http",
        "software.amazon.., remote",
        "io.micrometer.., http",
        "io.prometheus.., http",
        "picocli.., cli",
        "io.flusslite.client, cli"
    })
    void eachLibraryStaysInItsPackages(String library, String importers) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(List.of(List.of(importers.split(" ")))))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(SERVER);
    }

    private static String[] packages(List<List<String>> layers) {
        return layers.stream()
                .flatMap(List::stream)
                .map(name -> "io.flusslite.server." + name)
                .toArray(String[]::new);
    }
}
