package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.millrace.cli.internal.terminal.CommandWording;
import io.millrace.connectors.files.FileSources;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.FieldType;
import io.millrace.row.diagnostic.Setting;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an error advises exists, in the terms of whoever reads it. */
class AdviceTest {
    private static final Pattern FLAG_IN_A_SENTENCE = Pattern.compile("\"[^\"]*[a-z] \\(?--[a-z]");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "row",
                "state",
                "journal",
                "operators",
                "engine",
                "query",
                "connectors/files",
                "connectors/kafka",
                "connectors/jdbc",
                "server"
            })
    void noLibrarysMessageNamesAFlag(String module) throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                // A connector's help for its own flags is the command's text.
                assertThat(Files.readAllLines(file))
                        .as("%s", file)
                        .noneMatch(line -> FLAG_IN_A_SENTENCE.matcher(line).find() && !line.contains(" of jdbc:..."));
            }
        }
    }

    @Test
    void everySettingIsAFlagOfTheCommandAndAMemberOfTheJavaApi() throws Exception {
        var classes = new ClassFileImporter()
                .withImportOption(location -> !location.contains("/test-classes/"))
                .importPackages("io.millrace");
        String help = Ran.command("run", "--help").out()
                + Ran.command("replay", "--help").out()
                + Ran.command("serve", "--help").out();
        List<Setting> settings = new ArrayList<>();
        for (var type : classes) {
            for (var declared : type.getFields()) {
                if (declared.getRawType().isEquivalentTo(Setting.class)
                        && declared.getModifiers().contains(JavaModifier.STATIC)) {
                    Field field = declared.reflect();
                    field.setAccessible(true);
                    settings.add((Setting) field.get(null));
                }
            }
        }

        assertThat(settings).hasSizeGreaterThan(15).allSatisfy(setting -> {
            Optional<String> flag = CommandWording.INSTANCE.spell(setting, "");
            assertThat(flag.isEmpty()).as(setting.name()).isEqualTo(setting.scope() == Setting.Scope.CODE);
            flag.ifPresent(spelt -> assertThat(help).containsPattern(spelt + "[= \\[]"));
            String[] member = setting.method().split("\\.", -1);
            Class<?> owner = classes.stream()
                    .filter(type -> type.getSimpleName().equals(member[0]))
                    .findFirst()
                    .orElseThrow()
                    .reflect();
            assertThat(member.length == 1
                            || Arrays.stream(owner.getMethods())
                                    .anyMatch(method -> method.getName().equals(member[1])))
                    .as(setting.method())
                    .isTrue();
        });
    }

    @Test
    void aFlagsValueIsQuotedForAShell() {
        assertThat(FileRemedies.declaring("read it with", "it's", FieldType.STRING)
                        .text(CommandWording.INSTANCE))
                .contains("read it with --schema '`it'\\''s` STRING'");
    }

    @Test
    void anAmbiguousDateIsAdvisedByAFlagAKeyOrAMethod(@TempDir Path folder) throws IOException {
        Path rows = Files.writeString(folder.resolve("t.csv"), "day,n\n03/04/2024,1\n");
        Path pipeline =
                Files.writeString(folder.resolve("p.millrace.json"), """
                {"name": "p", "graph": {
                  "nodes": [{"id": "t", "source": {"path": "%s"}}, {"id": "out", "sink": {"path": "%s"}}],
                  "edges": [{"from": "t", "to": "out"}]}}
                """.formatted(rows, folder.resolve("out.csv")));

        assertThat(Ran.command("run", "SELECT day FROM t", rows.toString()).err())
                .contains("say which with --date-order dmy, or with --date-order mdy");
        assertThat(Ran.command("run", pipeline.toString()).err())
                .contains("say which with the source's \"dateOrder\": \"dmy\"");
        assertThatThrownBy(() -> FileSources.open(rows, ReadOptions.defaults()))
                .hasMessageContaining("say which with ReadOptions.dateOrder(DateOrder.DAY_FIRST)");
    }
}
