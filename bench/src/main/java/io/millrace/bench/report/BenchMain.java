package io.millrace.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Roster;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** What {@code bench/run} starts, in the project's root folder. */
public final class BenchMain {
    /** The names of W1's peers that cross threads. */
    static final String CROSSING_PEERS = "Crossing threads";

    static final List<String> SET_UP = List.of("Date", "Command", "JDK", "Machine");

    private static final Path REPORTS = Path.of("perf-reports");

    private BenchMain() {}

    /** The arguments are {@code quick}, {@code report}, {@code full}, {@code update} or {@code patterns} and the number of rounds, or {@code everyday}, {@code disorder} or {@code part} and its own. The script has checked all but those. */
    public static void main(String[] args) throws Exception {
        String classPath = System.getProperty("java.class.path");
        Jvms jvms =
                new Jvms(classPath.split(File.pathSeparator, 2)[0], System.getProperty("millrace.peers", classPath));
        if (args[0].equals("quick")) {
            Quick.run(jvms, new PrintStream(System.out, true, UTF_8));
            return;
        }
        if (args[0].equals("everyday")) {
            everyday(jvms, args);
            return;
        }
        if (args[0].equals("disorder")) {
            DisorderRounds disorder = new DisorderRounds(new Figures(), jvms);
            disorder.measure(parsed(() -> DisorderRounds.matching(args.length > 1 ? args[1] : "")), 1);
            System.out.print(disorder.table());
            return;
        }
        if (args[0].equals("part")) {
            Figures figures = new Figures();
            describe(figures, args);
            parsed(() -> new Full(figures, jvms, new References(), 1).part(args[1]))
                    .call();
            System.out.print(Report.tables(figures) + "\n" + Report.measuredTargets(figures));
            return;
        }
        if (args[0].equals("update")) {
            Figures figures = new Figures();
            describe(figures, args);
            String page = UpdateRounds.measure(figures, jvms, Integer.parseInt(args[1]));
            Files.writeString(Files.createDirectories(REPORTS).resolve("updates.md"), page);
            System.out.print(page);
            return;
        }
        if (args[0].equals("patterns")) {
            patterns(jvms, args);
            return;
        }
        if (args[0].equals("full")) {
            Figures figures = new Figures();
            describe(figures, args);
            new Full(figures, jvms, new References(), Integer.parseInt(args[1])).run();
            figures.write(Report.rawFile(
                    Files.createDirectories(REPORTS), Runtime.version().feature()));
        }
        Report.write(REPORTS);
        System.err.println("wrote " + REPORTS.resolve("README.md"));
    }

    private static void everyday(Jvms jvms, String[] args) throws IOException, InterruptedException {
        Everyday everyday = parsed(() -> Everyday.parse(List.of(args).subList(1, args.length)));
        Figures figures = new Figures();
        describe(figures, args);
        everyday.measure(figures, jvms);
        System.out.print(EverydayRounds.table(figures, everyday.start()));
        if (everyday.isReport()) {
            Path page = Files.createDirectories(REPORTS).resolve("everyday.md");
            Files.writeString(page, Everyday.page(figures));
            System.err.println("wrote " + page);
        }
    }

    private static void patterns(Jvms jvms, String[] args) throws IOException, InterruptedException {
        Figures figures = new Figures();
        describe(figures, args);
        PatternRounds rounds = new PatternRounds(figures, jvms);
        rounds.measure(Integer.parseInt(args[1]));
        String page = rounds.page();
        Files.writeString(Files.createDirectories(REPORTS).resolve("patterns.md"), page);
        System.out.print(page);
    }

    /** Ends the JVM with the parser's message where it refuses the arguments. */
    private static <T> T parsed(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            System.err.println("bench/run: " + e.getMessage());
            System.exit(2);
            throw e;
        }
    }

    private static void describe(Figures figures, String[] args) throws IOException {
        com.sun.management.OperatingSystemMXBean system =
                (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        List<String> cpu = Files.readAllLines(Path.of("/proc/cpuinfo"));
        figures.notes.put("Date", LocalDate.now(ZoneOffset.UTC).toString());
        figures.notes.put("Command", "`bench/run " + String.join(" ", args) + "`");
        figures.notes.put("JDK", System.getProperty("java.vm.vendor") + " " + System.getProperty("java.version"));
        figures.notes.put(
                "Machine",
                system.getAvailableProcessors()
                        + (cpu.stream().anyMatch(line -> line.contains(" hypervisor")) ? " virtual" : "") + " cores of "
                        + cpu.stream()
                                .filter(line -> line.startsWith("model name"))
                                .map(line -> line.replaceFirst(".*: ", ""))
                                .findFirst()
                                .orElse(system.getArch())
                        + ", " + (system.getTotalMemorySize() >> 30) + " GiB, " + system.getName());
        figures.notes.put(
                CROSSING_PEERS,
                Roster.all().stream()
                        .filter(entry -> entry.workload().equals("w1")
                                && Jvms.isPeer(entry)
                                && entry.threads() == Entry.Threads.CROSSING)
                        .map(Entry::name)
                        .collect(Collectors.joining("; ")));
    }
}
