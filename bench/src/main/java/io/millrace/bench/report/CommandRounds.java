package io.millrace.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Times the {@code millrace} command of the working folder, from its launch. */
record CommandRounds(Figures figures, Jvms jvms) {
    static final String LAUNCH = "The command";
    static final String FIRST_RESULT = "first result, s";
    static final String CSV = "A group-by over 200 MB of CSV";
    static final String RATE = "MB a second";
    static final String MILLRACE = "Millrace, launch included";
    static final String DUCKDB = "DuckDB, one thread, the query alone";

    private static final int ROUNDS = 5;
    private static final long CSV_BYTES = 200_000_000;

    private static final String IBM_CANDLES = """
            SELECT window_start() AS start, first_value(price) AS open, max(price) AS high, min(price) AS low, last_value(price) AS close,
                   sum(size) AS volume FROM trades GROUP BY TumblingWindow('1m') WITH (TIMESTAMP = 'ts', TIMEUNIT = 'ms')""";
    private static final String BINANCE_VOLUMES = """
            SELECT window_start() AS start, count(*) AS trades, sum(data.q) AS volume FROM feed WHERE data.e = 'trade'
            GROUP BY TumblingWindow('1s') WITH (TIMESTAMP = 'data.T', TIMEUNIT = 'ms', MAXOUTOFORDERNESS = '200ms')""";
    private static final String HOURLY = """
            SELECT symbol, max(price) AS high, sum(size) AS volume FROM trades GROUP BY symbol, TumblingWindow('1h')
            WITH (TIMESTAMP = 'ts', TIMEUNIT = 'ms')""";
    private static final String HOURLY_IN_DUCKDB =
            "SELECT symbol, max(price), sum(size) FROM read_csv(?) GROUP BY symbol, ts // 3600000";

    /** {@code data} is the folder of the real market data, whose files are left out where they are missing. */
    void run(Path data) throws IOException, InterruptedException {
        String candles = Files.readString(Path.of("examples/candles.sql"));
        launch(candles, Path.of("examples/trades.csv")); // It builds the command, if need be.
        for (int round = 1; round <= ROUNDS; round++) {
            time("The README's example", round, candles, Path.of("examples/trades.csv"));
            time("IBM trades, one-minute candles", round, IBM_CANDLES, data.resolve("ibm-trades.csv"));
            time("Binance feed, volume by second", round, BINANCE_VOLUMES, data.resolve("binance-feed.jsonl.gz"));
        }
        Path trades = Files.createTempFile("trades", ".csv");
        try {
            long volume = writeTrades(trades);
            for (int round = 1; round <= ROUNDS; round++) {
                race(round, trades, volume);
            }
        } finally {
            Files.delete(trades);
        }
    }

    private record Launch(List<String> results, long firstNs, long allNs) {}

    private void time(String subject, int round, String query, Path input) throws IOException, InterruptedException {
        if (Files.exists(input)) {
            Launch launch = launch(query, input);
            figures.add(LAUNCH, subject, FIRST_RESULT, round, launch.firstNs / 1e9);
            figures.add(LAUNCH, subject, "exit, s", round, launch.allNs / 1e9);
            figures.add(LAUNCH, subject, "results", round, launch.results.size());
        } else if (round == 1) {
            System.err.println(
                    "left out, since " + input + " is missing (set MILLRACE_DATA to its folder): " + subject);
        }
    }

    private void race(int round, Path trades, long volume) throws IOException, InterruptedException {
        Launch own = launch(HOURLY, trades);
        List<String> peerSaid = Jvms.output(Jvms.java(
                jvms.peerClassPath(),
                Jvms.flags(Jvms.SMALL_HEAP_MB, List.of()),
                "io.millrace.bench.peers.duckdb.DuckDbCsv",
                List.of(trades.toString(), HOURLY_IN_DUCKDB)));
        long[] peer = Arrays.stream(peerSaid.get(peerSaid.size() - 1).split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
        long ownVolume = own.results.stream()
                .mapToLong(line -> Long.parseLong(line.replaceAll(".*:|}", "")))
                .sum();
        if (ownVolume != volume || peer[2] != volume || peer[1] != own.results.size()) {
            throw new IllegalStateException("the file's volume is " + volume + ", but Millrace has " + ownVolume
                    + " in " + own.results.size() + " results, and DuckDB " + peer[2] + " in " + peer[1]);
        }
        figures.add(CSV, MILLRACE, RATE, round, 1e3 * Files.size(trades) / own.allNs);
        figures.add(CSV, DUCKDB, RATE, round, 1e3 * Files.size(trades) / peer[0]);
    }

    private static Launch launch(String query, Path input) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("./millrace", "run", "--", query, input.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        long startNs = System.nanoTime();
        Process process = builder.start();
        List<String> results = new ArrayList<>(
                Stream.ofNullable(process.inputReader(UTF_8).readLine()).toList());
        long firstNs = System.nanoTime() - startNs;
        process.inputReader(UTF_8).lines().forEach(results::add);
        Jvms.awaitSuccess(process, "millrace run");
        return new Launch(results, firstNs, System.nanoTime() - startNs);
    }

    /** Returns the sum of the sizes. */
    private static long writeTrades(Path file) throws IOException {
        SplittableRandom random = new SplittableRandom(5);
        long volume = 0;
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write("ts,symbol,price,size,exchange,conditions\n");
            long timeMs = 1_700_000_000_000L;
            for (long bytes = 0; bytes < CSV_BYTES; timeMs += random.nextInt(10)) {
                int size = random.nextInt(1, 1000);
                String line = timeMs + ",SYM" + random.nextInt(100) + ","
                        + BigDecimal.valueOf(random.nextInt(1000, 50_000), 2) + "," + size + ","
                        + (char) random.nextInt('A', 'Z') + "," + (1 << random.nextInt(20)) + "\n";
                out.write(line);
                bytes += line.length();
                volume += size;
            }
        }
        return volume;
    }
}
