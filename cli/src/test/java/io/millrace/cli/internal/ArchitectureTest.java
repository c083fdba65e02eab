package io.millrace.cli.internal;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.GeneralCodingRules;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import io.millrace.operators.internal.spec.OperatorSpec;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final int MAX_PACKAGE_TYPES = 21;
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/test-classes/") && !location.contains("/testservers/"))
            .importPackages("io.millrace");

    /** What each module may use, directly or through what it uses. */
    private static final Map<String, Set<String>> USES = Map.ofEntries(
            Map.entry("row", Set.of()),
            Map.entry("ringbuffer", Set.of("row")),
            Map.entry("state", Set.of()),
            Map.entry("journal", Set.of()),
            Map.entry("operators", Set.of("row", "state")),
            Map.entry("engine", Set.of("row", "ringbuffer", "state", "journal", "operators")),
            Map.entry("query", Set.of("engine", "row", "operators")),
            Map.entry("connectors", Set.of("engine", "row")),
            Map.entry("pipelines", Set.of("query", "connectors", "engine", "operators", "row")),
            Map.entry("server", Set.of("pipelines", "query", "connectors", "engine", "operators", "journal", "row")),
            Map.entry(
                    "cli",
                    Set.of(
                            "server",
                            "pipelines",
                            "query",
                            "connectors",
                            "engine",
                            "operators",
                            "journal",
                            "ringbuffer",
                            "row")));

    @Test
    void modulesUseOnlyWhatLiesBelowThem() {
        assertThat(CLASSES.stream()
                        .map(type -> type.getPackageName().split("\\.", -1)[2])
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(USES.keySet());
        USES.forEach((module, used) -> noClasses()
                .that()
                .resideInAPackage(packagesOf(module))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(USES.keySet().stream()
                        .filter(other -> !other.equals(module) && !used.contains(other))
                        .map(ArchitectureTest::packagesOf)
                        .toArray(String[]::new))
                .check(CLASSES));
    }

    /** A public package and its internal ones do need each other, since the API hands out their implementations. */
    @Test
    void internalPackagesHaveNoCycles() {
        SlicesRuleDefinition.slices()
                .matching("io.millrace.(**)")
                .should()
                .beFreeOfCycles()
                .check(CLASSES.that(DescribedPredicate.describe("are internal", ArchitectureTest::isInternal)));
    }

    /** The types of a sealed family have to share a package, so they count as one. */
    @Test
    void internalPackagesAreSmall() {
        Map<String, Long> sizes = writtenTypes()
                .filter(type ->
                        isInternal(type) && !type.getAllRawInterfaces().contains(CLASSES.get(OperatorSpec.class)))
                .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()));

        assertThat(sizes).allSatisfy((name, size) -> assertThat(size).as(name).isLessThanOrEqualTo(MAX_PACKAGE_TYPES));
    }

    /** It goes by the files, since other modules' tests and the benchmarks are not on this class path. */
    @Test
    void noTwoClassesHaveOneName() throws IOException {
        List<String> names = new ArrayList<>();
        Files.walkFileTree(Path.of(".."), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                return Stream.of("target", "node_modules", ".git").anyMatch(folder::endsWith)
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (file.toString().endsWith(".java") && !file.endsWith("package-info.java")) {
                    names.add(file.getFileName().toString());
                }
                return FileVisitResult.CONTINUE;
            }
        });

        assertThat(names).contains("Job.java", "ArchitectureTest.java").doesNotHaveDuplicates();
    }

    @Test
    void theLibraryNeitherPrintsNorExitsNorOpensSockets() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packagesOf("cli"), packagesOf("server"))
                .and()
                .haveNameNotMatching(
                        ".*\\.(Registry(Client|Http|Login|Settings)|TokenIssuer|JsonClient|HttpAddress)(\\$.*)?")
                .and()
                // It hands addresses to the reader of the file, as bytes.
                .haveNameNotMatching(".*\\.MaxMindFile\\$Walk")
                .should(GeneralCodingRules.ACCESS_STANDARD_STREAMS)
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(System.class, "setProperty", String.class, String.class)
                .orShould()
                .dependOnClassesThat(JavaClass.Predicates.resideInAPackage("java.net..")
                        .and(DescribedPredicate.not(
                                JavaClass.Predicates.belongToAnyOf(URLEncoder.class, URLDecoder.class)))
                        .as("open connections, as the codecs of URL text don't"))
                .check(CLASSES);
    }

    @Test
    void connectorsOfServersNeedNoMoreOfTheEngineThanAUsersConnectorHas() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        packagesOf("connectors.kafka"),
                        packagesOf("connectors.jdbc"),
                        packagesOf("connectors.postgres"),
                        packagesOf("connectors.http"),
                        packagesOf("connectors.elasticsearch"),
                        packagesOf("connectors.weaviate"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(packagesOf("engine.internal"))
                .check(CLASSES);
    }

    @Test
    void nothingOutsideAConnectorKnowsItsClasses() {
        for (String connector : List.of(
                "connectors.kafka",
                "connectors.jdbc",
                "connectors.postgres",
                "connectors.elasticsearch",
                "connectors.weaviate")) {
            // Change capture connects as the JDBC connector does.
            String user = connector.equals("connectors.jdbc") ? "connectors.postgres" : connector;
            noClasses()
                    .that()
                    .resideOutsideOfPackages(packagesOf(connector), packagesOf(user))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(packagesOf(connector))
                    .check(CLASSES);
        }
    }

    @Test
    void onlyTheDurablePackageOfTheEngineNeedsTheOptionalJournal() {
        noClasses()
                .that()
                .resideInAPackage(packagesOf("engine"))
                .and()
                .resideOutsideOfPackage("io.millrace.engine.internal.durable..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(packagesOf("journal"))
                .check(CLASSES);
    }

    @Test
    void theOnlySystemPropertiesThatTheLibrarySetsSilenceChronicle() {
        noClasses()
                .that()
                .doNotHaveFullyQualifiedName("io.millrace.journal.internal.ChronicleSetup")
                .should()
                .callMethod(System.class, "getProperties")
                .check(CLASSES);
    }

    @Test
    void operatorsReadNoClockAndKnowNoThreads() {
        noClasses()
                .that()
                .resideInAPackage(packagesOf("operators"))
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Random.class)
                .check(CLASSES);
    }

    @Test
    void thePublicApiShowsNoInternalType() {
        List<JavaMember> promised = CLASSES.stream()
                .filter(type -> !isInternal(type) && type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .toList();
        assertThat(promised)
                .isNotEmpty()
                .noneMatch(member -> member.getAllInvolvedRawTypes().stream().anyMatch(ArchitectureTest::isInternal));
    }

    /** The top-level types, but for those that protoc and ANTLR generate. */
    private static Stream<JavaClass> writtenTypes() {
        return CLASSES.stream()
                .filter(type -> type.isTopLevelClass()
                        && !type.getSimpleName().equals("package-info")
                        && !type.getPackageName().endsWith(".server.internal.api")
                        && !type.getSimpleName().matches("Sql(Lexer|Parser|\\w*Visitor|\\w*Listener)"));
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().contains(".internal");
    }

    private static String packagesOf(String module) {
        return "io.millrace." + module + "..";
    }
}
