package io.flusslite.bench;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class LayersTest {
    private static final JavaClasses CLASSES =
            new ClassFileImporter().importPackages("io.flusslite.bench");

    @Test
    void packagesDependOneWay() {
        slices().matching("io.flusslite.bench.(*)..").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void onlyAContenderKnowsItsSystem() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..bench.contender")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.fluss..", "io.flusslite.client..")
                .check(CLASSES);
    }
}
