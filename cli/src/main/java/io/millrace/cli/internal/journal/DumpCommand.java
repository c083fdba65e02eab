package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.options.ResultOptions;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.ProgressLine;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code millrace journal dump}. */
@Command(name = "dump", description = "Print a journal's entries.")
final class DumpCommand implements Callable<Integer> {
    private static final Schema LINE = Schema.builder()
            .int64("sequence")
            .timestamp("journaled")
            .string("kind")
            .string("of")
            .int64("position")
            .timestamp("time")
            .json("row")
            .build();

    private final Terminal terminal;

    @Parameters(paramLabel = "DIR", description = "The journal's folder.")
    private Path path = Path.of("");

    @Mixin
    private final RangeOptions range = new RangeOptions();

    @Option(
            names = "--dated-after",
            paramLabel = "TIME",
            description = "Only the rows whose own time is later than this, such as those of a wrong clock.")
    private @Nullable String datedAfter;

    @Mixin
    private final ResultOptions output = new ResultOptions();

    DumpCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws Exception {
        Instant after = datedAfter == null
                ? null
                : OptionValues.time(datedAfter)
                        .orElseThrow(() -> new UsageException("--dated-after can't be '" + datedAfter
                                + "': give a time such as 2024-03-10T14:05:09Z"));
        JournalReader.Entries entries = range.entriesOf(JournalReader.of(path), after);
        RowWriter line = LINE.newRow();
        try (EntryPrinter printer = new EntryPrinter(output, terminal, Map.of(), path);
                ProgressLine progress = new ProgressLine(terminal, output.file().isEmpty(), System::nanoTime)) {
            printer.openIfEmpty(LINE);
            entries.forEach(progress, entry -> printer.print(fill(line.clear(), entry), List.of()));
        }
        return ExitCodes.SUCCESS;
    }

    private static Row fill(RowWriter line, JournalReader.Entry entry) {
        String kind = entry.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ');
        line.set(LINE.longField("sequence"), entry.sequence())
                .set(LINE.timestampField("journaled"), entry.journaledNs())
                .set(LINE.stringField("kind"), (entry.isSkipped() ? "skipped " : "") + kind)
                .set(LINE.stringField("of"), entry.of())
                .setValue(LINE.longField("position"), entry.position())
                .set(
                        LINE.jsonField("row"),
                        entry.row() == null ? null : entry.row().toString());
        return entry.timeNs() == null ? line : line.set(LINE.timestampField("time"), entry.timeNs());
    }
}
