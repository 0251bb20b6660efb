package io.flusslite.flink;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String ROOT = "io.flusslite.flink";
    private static final String[] SOURCE_CORE = {
        ROOT + ".source.state", ROOT + ".source.enumerator", ROOT + ".source.reader"
    };
    private static final JavaClasses CLASSES =
            new ClassFileImporter()
                    .withImportOption(new ImportOption.DoNotIncludeTests())
                    .importPackages(ROOT);

    @Test
    void layersDependOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("catalog")
                .definedBy(ROOT + ".catalog")
                .layer("savepoint")
                .definedBy(ROOT + ".savepoint")
                .layer("table")
                .definedBy(ROOT + ".table")
                .layer("source")
                .definedBy(ROOT + ".source..")
                .layer("sink")
                .definedBy(ROOT + ".sink")
                .layer("schema")
                .definedBy(ROOT + ".schema")
                .layer("lookup")
                .definedBy(ROOT + ".lookup")
                .layer("job")
                .definedBy(ROOT + ".job")
                .layer("row")
                .definedBy(ROOT + ".row")
                .whereLayer("catalog")
                .mayOnlyAccessLayers("table", "savepoint", "source", "row")
                .whereLayer("savepoint")
                .mayOnlyAccessLayers("source")
                .whereLayer("table")
                .mayOnlyAccessLayers("source", "sink", "lookup", "row", "job")
                .whereLayer("schema")
                .mayNotAccessAnyLayer()
                .whereLayer("source")
                .mayOnlyAccessLayers("schema", "row", "job")
                .whereLayer("sink")
                .mayOnlyAccessLayers("schema", "row", "job")
                .whereLayer("lookup")
                .mayOnlyAccessLayers("row", "job")
                .whereLayer("job")
                .mayNotAccessAnyLayer()
                .whereLayer("row")
                .mayNotAccessAnyLayer()
                .check(CLASSES);
        slices().matching(ROOT + ".(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void theSourceDecidesWithoutFlinkOrIo() {
        noClasses()
                .that()
                .resideInAnyPackage(SOURCE_CORE)
                .or()
                .haveNameMatching(".*\\.savepoint\\.(Verdicts|Finding|ServerFacts|SavedSource.*)")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink..",
                        "io.flusslite.client..",
                        "java.net..",
                        "java.nio.file..",
                        "java.util.concurrent..")
                .check(CLASSES);
    }

    @Test
    void nothingNeedsThePlanner() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.flink.table.planner..", "org.rocksdb..")
                .check(CLASSES);
    }
}
