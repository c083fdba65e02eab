package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InternalsPageTest {
    private static final Pattern TYPE = Pattern.compile("`([A-Z][a-z]\\w*)(?:\\.(\\w+))?`");
    private static final Set<String> OF_THE_JDK = Set.of("String", "Unsafe");

    @Test
    void everyTypeAndMemberThatThePageNamesExists() throws IOException {
        Map<String, Path> sources;
        try (Stream<Path> files = Files.walk(Path.of(".."))) {
            sources = files.filter(file -> file.toString().matches(".*/src/(main|test)/java/.*\\.java")
                            && !file.startsWith("../bench"))
                    .collect(Collectors.toMap(
                            file -> file.getFileName().toString(),
                            file -> file,
                            (one, other) -> one.toString().contains("/main/") ? one : other));
        }

        assertThat(TYPE.matcher(Files.readString(Path.of("../docs/internals.md")))
                        .results()
                        .filter(name -> !OF_THE_JDK.contains(name.group(1))))
                .hasSizeGreaterThan(100)
                .allSatisfy(name -> assertThat(sources.get(name.group(1) + ".java"))
                        .as(name.group())
                        .content()
                        .contains(Objects.requireNonNullElse(name.group(2), "")));
    }
}
