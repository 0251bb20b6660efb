package io.flusslite.common;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MAIN =
            new ClassFileImporter()
                    .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                    .importPackages("io.flusslite");

    /** Each package may use only those before it. */
    private static final List<String> LAYERS =
            Stream.of(
                            "common.api",
                            "common.error",
                            "common.time",
                            "common.json",
                            "common.config",
                            "common.type",
                            "common.column",
                            "common.table",
                            "common.filter",
                            "common.batch",
                            "common.manifest",
                            "common.segment",
                            "common.admin",
                            "common.protocol",
                            "client.transport",
                            "client")
                    .map(name -> "io.flusslite." + name)
                    .toList();

    @Test
    void everyPackageIsALayerAndUsesOnlyLowerOnes() {
        classes().should().resideInAnyPackage(LAYERS.toArray(String[]::new)).check(MAIN);
        for (int i = 1; i < LAYERS.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(LAYERS.subList(0, i).toArray(String[]::new))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(LAYERS.get(i))
                    .check(MAIN);
        }
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.flusslite.(**)").should().beFreeOfCycles().check(MAIN);
    }

    @Test
    void usesNoLibraryButItsOwnFewAndSoNoFlinkRocksDbZooKeeperOrNetty() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "java..",
                        "javax.net.ssl",
                        "io.flusslite..",
                        "com.fasterxml.jackson..",
                        "io.airlift.compress..",
                        "org.slf4j",
                        "org.jspecify..")
                .check(MAIN);
    }

    @Test
    void onlyTheTransportTouchesTheNetwork() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.flusslite.client.transport")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("java.net..", "java.nio.channels..")
                                .and(not(equivalentTo(URI.class))))
                .check(MAIN);
    }
}
