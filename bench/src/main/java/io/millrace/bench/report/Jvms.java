package io.millrace.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.measure.Measurement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Starts measuring JVMs of the JDK that the harness runs on.
 *
 * @param ownClassPath for Millrace and the floors
 * @param peerClassPath for the peers, whose libraries are other versions
 */
record Jvms(String ownClassPath, String peerClassPath) {
    static final int HEAP_MB = 2048;

    /** For the JVMs that are all alive at once. */
    static final int SMALL_HEAP_MB = 512;

    /** Those of later JDKs come after the flag that lets JDK 17 pass over them. */
    private static final List<String> FLAGS = List.of(
            "-XX:+UseParallelGC",
            "-XX:+AlwaysPreTouch",
            "-XX:MaxDirectMemorySize=4g",
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+IgnoreUnrecognizedVMOptions",
            "--sun-misc-unsafe-memory-access=allow",
            "-Dchronicle.analytics.disable=true",
            "-Dchronicle.announcer.disable=true",
            "-Dfile.encoding=UTF-8",
            "-Dstdout.encoding=UTF-8");

    static boolean isPeer(Entry entry) {
        return entry.starter().getClass().getPackageName().contains(".peers");
    }

    static List<String> flags(int heapMb, List<String> more) {
        return Stream.of(
                        FLAGS,
                        List.of(
                                "-Xms" + heapMb + "m",
                                "-Xmx" + heapMb + "m",
                                "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir")),
                        more)
                .flatMap(List::stream)
                .toList();
    }

    String classPathOf(Entry entry) {
        return isPeer(entry) ? peerClassPath : ownClassPath;
    }

    static ProcessBuilder java(String classPath, List<String> flags, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(flags);
        command.addAll(List.of("-cp", classPath, mainClass));
        command.addAll(arguments);
        return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    }

    /** Runs one of Millrace's measurements to its end, and gives what it said. */
    List<Measurement> run(Class<?> main, List<String> arguments) throws IOException, InterruptedException {
        return output(java(ownClassPath, flags(HEAP_MB, List.of()), main.getName(), arguments)).stream()
                .flatMap(line -> Measurement.in(line).stream())
                .toList();
    }

    static List<String> output(ProcessBuilder builder) throws IOException, InterruptedException {
        Process process = builder.start();
        List<String> lines = process.inputReader(UTF_8).lines().toList();
        awaitSuccess(process, builder.command().toString());
        return lines;
    }

    static void awaitSuccess(Process process, String what) throws IOException, InterruptedException {
        if (process.waitFor() != 0) {
            throw new IOException(
                    what + " ended with the exit code " + process.exitValue() + ": see its message above");
        }
    }
}
