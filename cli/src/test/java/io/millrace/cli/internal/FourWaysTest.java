package io.millrace.cli.internal;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSinks;
import io.millrace.connectors.files.FileSources;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.connectors.files.WriteOptions;
import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Source;
import io.millrace.operators.Windows;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One pipeline, written in Java, SQL, pipes and JSON. */
class FourWaysTest {
    private static final String SCHEMA = "ts TIMESTAMP, size BIGINT";
    private static final String SELECT =
            "SELECT symbol, window_start, window_end, count(*) AS trades, sum(size) AS volume, max(price) AS high FROM trades";
    private static final String GROUP =
            " GROUP BY symbol, TumblingWindow('1m') WITH (TIMESTAMP = 'ts', MAXOUTOFORDERNESS = '5s')";

    @TempDir
    Path folder;

    private record Trade(long second, String symbol, int price, int size, String exchange) {}

    @Test
    void allGiveTheSameBytesAsAPlainLoop() throws Exception {
        Random random = new Random(4);
        List<Trade> trades = IntStream.range(0, 3000)
                .mapToObj(i -> new Trade(
                        i / 3 + random.nextInt(5),
                        "S" + random.nextInt(7),
                        100 + random.nextInt(50),
                        random.nextInt(1000),
                        random.nextBoolean() ? "N" : "P"))
                .toList();
        Path input = Files.writeString(
                folder.resolve("trades.csv"),
                trades.stream()
                        .map(trade -> Instant.ofEpochSecond(trade.second) + "," + trade.symbol + "," + trade.price + ","
                                + trade.size + "," + trade.exchange + "\n")
                        .collect(Collectors.joining("", "ts,symbol,price,size,exchange\n", "")));
        String expected = byHand(trades);

        assertThat(expected.lines()).hasSizeGreaterThan(100);
        assertThat(inJava(input)).isEqualTo(expected);
        assertThat(Ran.command(
                                "run",
                                SELECT + " WHERE size >= 500 AND exchange = 'N'" + GROUP,
                                input,
                                "--schema",
                                SCHEMA)
                        .out())
                .isEqualTo(expected);
        assertThat(Ran.command(
                                "run",
                                "cat " + input + " --schema '" + SCHEMA
                                        + "' | grep [.size >= 500 && .exchange == \"N\"] | sql \"" + SELECT + GROUP
                                        + "\"")
                        .out())
                .isEqualTo(expected);
        assertThat(asGraph(input)).isEqualTo(expected);
    }

    private static String byHand(List<Trade> trades) {
        Map<Long, Map<String, List<Trade>>> minutes = trades.stream()
                .filter(trade -> trade.size >= 500 && trade.exchange.equals("N"))
                .collect(Collectors.groupingBy(
                        trade -> trade.second / 60 * 60,
                        TreeMap::new,
                        Collectors.groupingBy(Trade::symbol, LinkedHashMap::new, Collectors.toList())));
        StringBuilder text = new StringBuilder();
        minutes.forEach((start, symbols) -> symbols.forEach((symbol, own) -> text.append(String.format(
                Locale.ROOT,
                "{\"symbol\":\"%s\",\"window_start\":\"%s\",\"window_end\":\"%s\",\"trades\":%d,\"volume\":%d,\"high\":%d}\n",
                symbol,
                Instant.ofEpochSecond(start),
                Instant.ofEpochSecond(start + 60),
                own.size(),
                own.stream().mapToLong(Trade::size).sum(),
                own.stream().mapToInt(Trade::price).max().orElseThrow()))));
        return text.toString();
    }

    private static String inJava(Path input) throws Exception {
        Source source = FileSources.open(
                input,
                ReadOptions.defaults()
                        .schema(Schema.builder().timestamp("ts").int64("size").build()));
        LongField size = source.schema().longField("size");
        StringField exchange = source.schema().stringField("exchange");
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Pipeline pipeline = Pipeline.named("large");
        pipeline.input("trades", source, EventTime.of("ts").outOfOrderBy(Duration.ofSeconds(5)))
                .filter(row -> row.get(size) >= 500 && row.contentEquals(exchange, "N"))
                .keyBy("symbol")
                .window(Windows.tumbling(Duration.ofMinutes(1)))
                .aggregate(
                        count().as("trades"),
                        sum("size").as("volume"),
                        max("price").as("high"))
                .to(FileSinks.to(out, FileFormat.JSONL, WriteOptions.defaults()));
        try (Job job = pipeline.start(JobOptions.staged())) {
            job.awaitEnd();
        }
        return out.toString(StandardCharsets.UTF_8);
    }

    private String asGraph(Path input) throws IOException {
        Path output = folder.resolve("large.jsonl");
        Path file = Files.writeString(folder.resolve("large.millrace.json"), """
                {"name": "large", "graph": {
                  "nodes": [
                    {"id": "trades", "source": {"path": "%s", "schema": "%s", "time": "ts", "maxOutOfOrderness": "5s"}},
                    {"id": "large", "filter": {"expression": ".size >= 500 && .exchange == 'N'"}},
                    {"id": "minutes", "window": {"size": "1m", "by": ["symbol"],
                      "aggregates": ["count(*) AS trades", "sum(size) AS volume", "max(price) AS high"]}},
                    {"id": "out", "sink": {"path": "%s"}}],
                  "edges": [{"from": "trades", "to": "large"}, {"from": "large", "to": "minutes"}, {"from": "minutes", "to": "out"}]}}
                """.formatted(input, SCHEMA, output));
        assertThat(Ran.command("run", file).exit()).isZero();
        return Files.readString(output);
    }
}
