package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the tutorial's commands as they are written, and holds their output to the text that follows each. */
@Tag("slow")
class TutorialIT {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Pattern STEP = Pattern.compile("```sh\n(.*?)```\n(?:```text\n(.*?)```)?", Pattern.DOTALL);
    private static final int KILLED = 137;

    @Test
    void eachStepGivesWhatThePageShows(@TempDir Path folder) throws Exception {
        List<MatchResult> steps = STEP.matcher(Files.readString(ROOT.resolve("docs/tutorial.md")))
                .results()
                .toList();
        assertThat(steps).hasSizeGreaterThan(5);

        for (MatchResult step : steps) {
            Path errors = folder.resolve("errors.log");
            ProcessBuilder shell = new ProcessBuilder("sh", "-ec", step.group(1))
                    .directory(folder.toFile())
                    .redirectError(errors.toFile());
            shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
            shell.environment().put("PATH", ROOT + File.pathSeparator + System.getenv("PATH"));
            shell.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
            Process process = shell.start();
            String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

            assertThat(process.waitFor())
                    .as(step.group(1) + Files.readString(errors))
                    .isEqualTo(step.group(1).contains("-s KILL") ? KILLED : 0);
            assertThat(out).as(step.group(1)).isEqualTo(Objects.requireNonNullElse(step.group(2), ""));
        }
    }
}
