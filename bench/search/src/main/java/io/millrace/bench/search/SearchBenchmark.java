package io.millrace.bench.search;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.bench.measure.Percentiles;
import io.millrace.connectors.elasticsearch.ElasticsearchOutput;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.DecimalField;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import io.millrace.testservers.SearchServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Times a journaled job and a bare bulk loader on the same documents, and writes the report. Its arguments are the rounds, and perhaps the documents. */
public final class SearchBenchmark {
    private static final int DOCUMENTS = 300_000;
    private static final int REQUEST_CHARS = 5 << 20;
    private static final double TARGET = 0.8;
    private static final long START_NS = 1_741_012_200_000_000_000L;
    private static final int SYMBOLS = 500;
    private static final String INDEX = "trades";

    private static final Schema TRADE = Schema.builder()
            .string("id")
            .timestamp("time")
            .string("symbol")
            .decimal("price", 12, 2)
            .int64("size")
            .build();
    private static final StringField ID = TRADE.stringField("id");
    private static final TimestampField TIME = TRADE.timestampField("time");
    private static final StringField SYMBOL = TRADE.stringField("symbol");
    private static final DecimalField PRICE = TRADE.decimalField("price");
    private static final LongField SIZE = TRADE.longField("size");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final SearchServer server;
    private final List<Trade> trades = new ArrayList<>();
    private final List<byte[]> requests = new ArrayList<>();

    private record Trade(String id, long timeNs, String symbol, BigDecimal price, long size) {
        String json() {
            return "{\"id\":\"" + id + "\",\"time\":\"" + Instant.ofEpochSecond(0, timeNs) + "\",\"symbol\":\"" + symbol
                    + "\",\"price\":" + price + ",\"size\":" + size + "}";
        }
    }

    /** The loader's requests are ready before its clock starts. */
    private SearchBenchmark(SearchServer server, int documents) {
        this.server = server;
        SplittableRandom random = new SplittableRandom(1);
        StringBuilder body = new StringBuilder();
        for (int i = 0; i < documents; i++) {
            Trade trade = new Trade(
                    "trade-" + i,
                    START_NS + i * 1001L,
                    "S" + random.nextInt(SYMBOLS),
                    BigDecimal.valueOf(random.nextLong(100, 100_000), 2),
                    random.nextLong(1, 1000));
            trades.add(trade);
            body.append("{\"index\":{\"_id\":\"")
                    .append(trade.id)
                    .append("\"}}\n")
                    .append(trade.json())
                    .append('\n');
            if (body.length() >= REQUEST_CHARS || i == documents - 1) {
                requests.add(body.toString().getBytes(StandardCharsets.UTF_8));
                body.setLength(0);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[0]);
        int documents = args.length > 1 ? Integer.parseInt(args[1]) : DOCUMENTS;
        List<Double> sink = new ArrayList<>();
        List<Double> loader = new ArrayList<>();
        try (SearchServer server = SearchServer.startForBenchmark()) {
            SearchBenchmark bench = new SearchBenchmark(server, documents);
            // The first round warms the server and both clients up.
            for (int round = 0; round <= rounds; round++) {
                for (boolean isSink : List.of(round % 2 == 0, round % 2 != 0)) {
                    double rate = bench.documentsPerSecond(isSink);
                    System.err.println((isSink ? "Millrace: " : "Loader: ") + Math.round(rate) + " documents a second");
                    if (round > 0) {
                        (isSink ? sink : loader).add(rate);
                    }
                }
            }
        }
        String report = reportOf(sink, loader);
        if (documents == DOCUMENTS) {
            Files.writeString(Path.of("perf-reports", "search.md"), report);
        }
        System.out.print(report);
    }

    /** The job's start makes the index for both, so that their mappings are the same. */
    private double documentsPerSecond(boolean isSink) throws Exception {
        Pipeline pipeline = Pipeline.named("indexer");
        pipeline.input("trades", TRADE)
                .to(
                        "index",
                        ElasticsearchOutput.of(server.address(INDEX)).key("id").sink());
        long startNs;
        try (Job job = pipeline.start(JobOptions.staged().journal(Files.createTempDirectory("journal")))) {
            startNs = System.nanoTime();
            Publisher publisher = job.publisher("trades");
            for (Trade trade : isSink ? trades : List.<Trade>of()) {
                publisher
                        .row()
                        .set(ID, trade.id)
                        .set(TIME, trade.timeNs)
                        .set(SYMBOL, trade.symbol)
                        .set(PRICE, trade.price)
                        .set(SIZE, trade.size);
                publisher.publish();
            }
        }
        if (!isSink) {
            startNs = System.nanoTime();
            load();
        }
        double rate = trades.size() * 1e9 / (System.nanoTime() - startNs);
        check();
        server.call("DELETE", "/" + INDEX, "");
        return rate;
    }

    private void load() throws IOException, InterruptedException {
        for (byte[] body : requests) {
            String answer = http.send(
                            HttpRequest.newBuilder(URI.create(server.url() + "/" + INDEX + "/_bulk?filter_path=errors"))
                                    .header("Content-Type", "application/x-ndjson")
                                    .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .body();
            if (!answer.equals("{\"errors\":false}")) {
                throw new IOException("the loader got " + answer);
            }
        }
    }

    private void check() throws IOException, InterruptedException {
        server.call("POST", "/" + INDEX + "/_refresh", "");
        JsonNode found = server.call(
                        "POST",
                        "/" + INDEX + "/_search",
                        "{\"size\":0,\"aggs\":{\"sizes\":{\"stats\":{\"field\":\"size\"}}}}")
                .at("/aggregations/sizes");
        Trade last = trades.get(trades.size() - 1);
        JsonNode source = server.call("GET", "/" + INDEX + "/_source/" + last.id, "");
        if (found.path("count").asLong() != trades.size()
                || found.path("sum").asLong()
                        != trades.stream().mapToLong(Trade::size).sum()
                || !source.toString().equals(last.json())) {
            throw new IllegalStateException(
                    "the index has other documents than were written: " + found + ", " + source);
        }
    }

    private static String reportOf(List<Double> sink, List<Double> loader) {
        double ratio = Percentiles.median(IntStream.range(0, sink.size())
                .mapToObj(round -> sink.get(round) / loader.get(round))
                .toList());
        return "# The search sink\n\n`bench/run search " + sink.size() + "` wrote this page on "
                + LocalDate.now(ZoneOffset.UTC) + ", with "
                + Runtime.getRuntime().availableProcessors() + " cores and JDK " + System.getProperty("java.version")
                + ". [The method](../docs/benchmarks.md#the-search-sink) says what is timed.\n\n"
                + "| Writer | Documents a second, median | Each round |\n| --- | --- | --- |\n"
                + lineOf("Millrace, with a journal", sink) + lineOf("Bare bulk loader", loader)
                + "\n| Target | Millrace over the loader, median of rounds |\n| --- | --- |\n"
                + String.format(
                        Locale.ROOT,
                        "| at least %.1f | %.2f%s |\n",
                        TARGET,
                        ratio,
                        ratio < TARGET ? " **missed**" : "");
    }

    private static String lineOf(String writer, List<Double> rates) {
        return "| " + writer + " | " + Math.round(Percentiles.median(rates)) + " | "
                + rates.stream().map(rate -> Long.toString(Math.round(rate))).collect(Collectors.joining(", "))
                + " |\n";
    }
}
