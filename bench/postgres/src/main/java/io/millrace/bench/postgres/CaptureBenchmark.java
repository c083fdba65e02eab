package io.millrace.bench.postgres;

import io.millrace.bench.measure.Percentiles;
import io.millrace.testservers.Database;
import io.millrace.testservers.Servers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times each contender on one server in turn, and writes the report. Its arguments are the rounds and, for a run that is only printed, the rows. */
public final class CaptureBenchmark {

    static final String MILLRACE = "Millrace";

    private static final String DEBEZIUM = "Debezium";
    private static final long ROWS = 1_000_000;
    private static final List<String> PARTS = List.of("Snapshot", "Changes");

    private CaptureBenchmark() {}

    public static void main(String[] args) throws Exception {
        long rows = args.length > 1 ? Math.max(1, Long.parseLong(args[1]) / 10) * 10 : ROWS;
        List<Map<String, List<Double>>> rounds = new ArrayList<>();
        try (Database database = Database.start()) {
            // A contender reads nothing while the changes are committed.
            database.execute("ALTER ROLE " + Database.USER + " SET wal_sender_timeout = 0");
            for (int round = 0; round < Integer.parseInt(args[0]); round++) {
                Map<String, List<Double>> rates = new HashMap<>();
                for (String contender : round % 2 == 0 ? List.of(MILLRACE, DEBEZIUM) : List.of(DEBEZIUM, MILLRACE)) {
                    rates.put(contender, ratesOf(contender, database, rows));
                }
                rounds.add(rates);
            }
        }
        String report = report(rounds);
        if (args.length == 1) {
            Files.writeString(Path.of("perf-reports", "capture.md"), report);
        }
        System.out.print(report);
    }

    private static List<Double> ratesOf(String contender, Database database, long rows) throws Exception {
        database.execute(
                "DROP TABLE IF EXISTS orders; " + OrderTally.TABLE + "; " + String.format(OrderTally.INSERT, 1, rows));
        database.execute("VACUUM ANALYZE orders");
        database.execute("CHECKPOINT");
        Path folder = Files.createTempDirectory(Path.of(System.getProperty("millrace.scratch")), "contender");
        Process trial = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseParallelGC",
                        "-Xmx2g",
                        "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
                        "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
                        "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        CaptureTrial.class.getName(),
                        contender,
                        Integer.toString(database.port()),
                        Long.toString(rows),
                        folder.toString())
                .inheritIO()
                .start();
        if (trial.waitFor() != 0) {
            throw new IllegalStateException(contender + " failed");
        }
        Servers.await(
                "its slot is free",
                () -> database.lines("SELECT 1 FROM pg_replication_slots WHERE active")
                        .isEmpty());
        database.execute("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
        database.execute("DROP PUBLICATION " + String.join(", ", database.lines("SELECT pubname FROM pg_publication")));
        return Stream.of(Files.readString(folder.resolve("rates")).split(" "))
                .map(Double::valueOf)
                .toList();
    }

    private static String report(List<Map<String, List<Double>>> rounds) {
        StringBuilder page = new StringBuilder(
                "# Change capture\n\n`bench/run capture " + rounds.size() + "` wrote this page on "
                        + LocalDate.now(ZoneOffset.UTC) + ", with "
                        + Runtime.getRuntime().availableProcessors() + " cores and JDK "
                        + System.getProperty("java.version")
                        + ". [The method](../docs/benchmarks.md#change-capture) says what is read. Each figure is the median of the rounds.\n\n"
                        + "| Thousand rows a second | Millrace, journaled | Debezium's embedded engine | Ratio; the target is at least 1 | Each round's ratio |\n| --- | --- | --- | --- | --- |\n");
        for (int part = 0; part < PARTS.size(); part++) {
            List<Double> ours = figures(rounds, MILLRACE, part);
            List<Double> theirs = figures(rounds, DEBEZIUM, part);
            List<Double> ratios = IntStream.range(0, rounds.size())
                    .mapToObj(round -> ours.get(round) / theirs.get(round))
                    .toList();
            double ratio = Percentiles.median(ratios);
            page.append(String.format(
                    Locale.ROOT,
                    "| %s | %.0f | %.0f | %.2f%s | %s |\n",
                    PARTS.get(part),
                    Percentiles.median(ours) / 1e3,
                    Percentiles.median(theirs) / 1e3,
                    ratio,
                    ratio < 1 ? " **missed**" : "",
                    ratios.stream()
                            .map(each -> String.format(Locale.ROOT, "%.2f", each))
                            .collect(Collectors.joining(", "))));
        }
        return page.toString();
    }

    private static List<Double> figures(List<Map<String, List<Double>>> rounds, String contender, int part) {
        return rounds.stream()
                .map(round -> Objects.requireNonNull(round.get(contender)).get(part))
                .toList();
    }
}
