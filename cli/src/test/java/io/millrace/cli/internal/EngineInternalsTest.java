package io.millrace.cli.internal;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EngineInternalsTest {
    @ParameterizedTest
    @ValueSource(strings = {"io.millrace.cli", "io.millrace.server"})
    void theCommandAndTheServerUseOnlyThePublicApiOfTheEngineAndTheJournal(String module) {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.millrace.engine.internal..", "io.millrace.journal.internal..")
                .check(new ClassFileImporter()
                        .withImportOption(location -> !location.contains("/test-classes/"))
                        .importPackages(module));
    }
}
