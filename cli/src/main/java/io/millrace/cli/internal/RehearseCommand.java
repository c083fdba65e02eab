package io.millrace.cli.internal;

import io.millrace.cli.internal.terminal.ScratchFolder;
import io.millrace.cli.internal.terminal.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.zip.GZIPOutputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Runs a few usual queries on made-up rows, so that the launcher can see which classes to put in its archive. */
@Command(
        name = "rehearse",
        hidden = true,
        description = "Load the classes that usual runs need. It is for the launcher.")
final class RehearseCommand implements Callable<Integer> {
    private static final String CSV = """
            ts,ms,name,price,size
            2025-01-01T00:00:00Z,1000,"a ""b\""",1.5,10
            2025-01-01T00:01:00Z,61000,c,2.25,20
            2025-01-01T00:02:00Z,121000,c,2.125,30
            """;
    private static final String JSON = """
            {"kind":"a","n":1,"data":{"ms":1000,"name":"b","price":"1.5"}}
            {"kind":"a","n":2.5,"data":{"ms":61000,"name":"b","price":"2.5"}}
            """;
    private static final String WINDOWS = """
            SELECT name, window_start() AS start, first_value(price) AS open, last_value(price) AS close, max(price), min(price),
                   count(*), avg(price), round(sum(price * size) / sum(size), 2) AS vwap
            FROM t WHERE size > 0 AND name <> 'x' GROUP BY name, TumblingWindow('1m') HAVING count(*) > 0
            WITH (TIMESTAMP = 'ts', MAXOUTOFORDERNESS = '200ms')""";
    private static final String NESTED = """
            SELECT data.name AS name, window_end() AS until, max(data.price) AS high, sum(data.price) AS total
            FROM t WHERE kind = 'a' GROUP BY data.name, SlidingWindow('1m', '10s') ORDER BY total DESC LIMIT 1
            WITH (TIMESTAMP = 'data.ms', TIMEUNIT = 'ms')""";
    private static final String ROW_BY_ROW = """
            SELECT t.name, CASE WHEN t.price > 2 THEN 'high' ELSE upper(u.name) END AS level,
                   sum(t.size) OVER (PARTITION BY t.name ORDER BY t.ms RANGE INTERVAL '5' MINUTE PRECEDING) AS recent
            FROM t LEFT JOIN u ON t.size = u.size WITH (TIMESTAMP = 'ms', TIMEUNIT = 'ms')""";

    private final Terminal terminal;

    @Parameters(paramLabel = "DIR", description = "Where to make a temporary folder.")
    private Path parent = Path.of(".");

    RehearseCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        try (ScratchFolder scratch = new ScratchFolder(parent.toAbsolutePath(), "rehearsal-")) {
            Path folder = scratch.path();
            String csv = Files.writeString(folder.resolve("t.csv"), CSV).toString();
            String sql = Files.writeString(folder.resolve("q.sql"), WINDOWS).toString();
            Path json = folder.resolve("t.jsonl.gz");
            try (OutputStream zipped = new GZIPOutputStream(Files.newOutputStream(json))) {
                zipped.write(JSON.getBytes(StandardCharsets.UTF_8));
            }
            String journal = folder.resolve("journal").toString();
            String output = folder.resolve("out.csv").toString();
            return run("run", "-f", sql, csv, "--output-format", "table")
                    | run("run", NESTED, json.toString())
                    | run("run", ROW_BY_ROW, csv, "--table", "u=" + csv, "--schema", "price DECIMAL(18, 4)")
                    | run("run", "SELECT name, sum(size) FROM t GROUP BY name", csv, "--output-format", "csv")
                    | run("run", "-f", sql, csv, "--journal", journal, "--output", output);
        }
    }

    private int run(String... args) {
        return Main.run(
                new Terminal(
                        InputStream.nullInputStream(),
                        OutputStream.nullOutputStream(),
                        terminal.err(),
                        false,
                        false,
                        false),
                args);
    }
}
