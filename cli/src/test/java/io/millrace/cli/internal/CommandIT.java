package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the packaged jar, and the launcher, as processes of their own. */
class CommandIT {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final String COUNTS =
            "SELECT count(*) AS n FROM t GROUP BY TumblingWindow('10s') WITH (TIMESTAMP='ts', TIMEUNIT='s')";

    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void endProcesses() {
        started.forEach(Process::destroyForcibly);
    }

    @Test
    void theLauncherWorksThroughALinkFromAnyFolder() throws Exception {
        Path link = Files.createSymbolicLink(folder.resolve("millrace"), ROOT.resolve("millrace"));
        Files.copy(ROOT.resolve("examples/trades.csv"), folder.resolve("my trades.csv"));
        Process process = start(link.toString(), "run", "SELECT size FROM t WHERE size > 500", "my trades.csv");
        assertThat(process.inputReader().lines()).containsExactly("{\"size\":600}");
        assertThat(process.errorReader().lines()).containsExactly("12 rows in, 1 out, 0 late, 0 bad");
        assertThat(process.waitFor()).isZero();
    }

    @Test
    void theLauncherArchivesClassesAndQuietlyDoesWithoutAnArchiveThatDoesNotFit() throws Exception {
        Files.copy(ROOT.resolve("millrace"), folder.resolve("millrace"), StandardCopyOption.COPY_ATTRIBUTES);
        Files.copy(Path.of(System.getProperty("millrace.jar")), folder.resolve("built.jar"));
        Files.writeString(folder.resolve("in.csv"), "a\n1\n");
        Path maven = Files.writeString(
                folder.resolve("mvn"),
                "#!/bin/sh\nmkdir -p cli/target/quick && cp built.jar cli/target/quick/millrace.jar\n");
        assertThat(maven.toFile().setExecutable(true)).isTrue();

        assertThat(launch("-Xlog:class+load:file=loaded.log")).endsWith("{\"a\":1}", "1 row in, 1 out, 0 late, 0 bad");
        assertThat(Files.readString(folder.resolve("loaded.log"))).contains("RunCommand source: shared objects file");
        assertThat(launch("-XX:+UseParallelGC")).containsExactly("{\"a\":1}", "1 row in, 1 out, 0 late, 0 bad");

        try (Stream<Path> files = Files.walk(folder.resolve("cli/target/archives"))) {
            Path archive = files.filter(file -> file.endsWith("classes.jsa"))
                    .findFirst()
                    .orElseThrow();
            Files.delete(archive);
            Files.writeString(archive, "of another JDK".repeat(1000));
        }
        assertThat(launch("")).containsExactly("{\"a\":1}", "1 row in, 1 out, 0 late, 0 bad");
    }

    @Test
    void theLauncherAddsConnectorsToTheClassPathAndStillJournals() throws Exception {
        Files.writeString(folder.resolve("in.csv"), "n\n1\n");
        Path tests = Path.of(CommandIT.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Process process = start(
                "sh",
                "-c",
                "MILLRACE_CLASSPATH=$1 \"$0\" run 'SELECT n::BIGINT AS n FROM t' in.csv --output memory://main/out --journal j 2>&1",
                ROOT.resolve("millrace").toString(),
                tests.toString());

        assertThat(process.inputReader().lines()).containsExactly("1 row in, 1 out, 0 late, 0 bad");
        assertThat(process.waitFor()).isZero();
        assertThat(folder.resolve("j")).isNotEmptyDirectory();
    }

    private List<String> launch(String javaOptions) throws IOException {
        return start(
                        "sh",
                        "-c",
                        "PATH=$PWD:$PATH MILLRACE_JAVA_OPTS=$0 ./millrace run 'SELECT a FROM t' in.csv 2>&1",
                        javaOptions)
                .inputReader()
                .lines()
                .toList();
    }

    @Test
    void theJarAnswersALiveInputAtOnceAndFinishesItsWindowsOnASignal() throws Exception {
        Process process = start(
                JAVA,
                "-jar",
                Files.copy(Path.of(System.getProperty("millrace.jar")), folder.resolve("m.jar"))
                        .toString(),
                "run",
                COUNTS);
        BufferedReader results = process.inputReader();
        process.outputWriter().append("ts\n1\n2\n11\n").flush();
        assertThat(results.readLine()).isEqualTo("{\"n\":2}");
        process.toHandle().destroy();
        assertThat(results.lines()).containsExactly("{\"n\":1}");
        assertThat(process.errorReader().lines()).endsWith("3 rows in, 2 out, 0 late, 0 bad");
    }

    @Test
    void followsAFileAsItGrowsUntilItsLimit() throws Exception {
        Path input = Files.writeString(folder.resolve("log.csv"), "a\n1\n2");
        Process process = start(
                JAVA,
                "-jar",
                System.getProperty("millrace.jar"),
                "run",
                "SELECT a FROM t LIMIT 2",
                input.toString(),
                "--follow");
        assertThat(process.inputReader().readLine()).isEqualTo("{\"a\":1}");
        Files.writeString(input, "3\n", StandardOpenOption.APPEND);
        assertThat(process.inputReader().lines()).containsExactly("{\"a\":23}");
        assertThat(process.waitFor()).isZero();
    }

    @Test
    void aReaderThatLeavesEndsTheRunQuietly() throws Exception {
        Path input = Files.writeString(folder.resolve("many.csv"), "a\n" + "12345\n".repeat(300_000));
        Process process =
                start(JAVA, "-jar", System.getProperty("millrace.jar"), "run", "SELECT a FROM t", input.toString());
        assertThat(process.inputReader().readLine()).isEqualTo("{\"a\":12345}");
        process.getInputStream().close();
        assertThat(process.waitFor()).isZero();
    }

    @Test
    void aFileOnStandardInputIsNotOverwritten() throws Exception {
        Path input = Files.writeString(folder.resolve("in.csv"), "a\n1\n");
        Process process = start(
                "sh",
                "-c",
                "exec \"$0\" run 'SELECT * FROM t' --output in.csv < in.csv",
                ROOT.resolve("millrace").toString());
        assertThat(process.waitFor()).isEqualTo(2);
        assertThat(input).hasContent("a\n1");
    }

    private Process start(String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        Process process = builder.start();
        started.add(process);
        return process;
    }
}
