package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.options.ResultOptions;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.ProgressLine;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.replay.SequenceRange;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.operators.internal.Operator;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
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
    private static final Map<Integer, String> KINDS = Map.ofEntries(
            Map.entry(EntryKind.ROW, "row"),
            Map.entry(EntryKind.UNREADABLE, "unreadable"),
            Map.entry(EntryKind.WATERMARK, "watermark"),
            Map.entry(EntryKind.TICK, "tick"),
            Map.entry(EntryKind.REPLY, "reply"),
            Map.entry(EntryKind.FAILED_REPLY, "failed reply"),
            Map.entry(EntryKind.END, "end"),
            Map.entry(EntryKind.PARTITION_OPEN, "partition open"),
            Map.entry(EntryKind.PARTITION_IDLE, "partition idle"),
            Map.entry(EntryKind.PARTITION_END, "partition end"),
            Map.entry(EntryKind.IDENTITY, "source identity"));

    private final Terminal terminal;
    private final Map<Schema, FlatRow> views = new HashMap<>();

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
        JournalFolder folder = JournalFolder.open(path);
        LogSnapshot log = LogSnapshot.of(folder);
        VersionHistory history = VersionHistory.read(folder);
        SequenceRange wanted = range.within(history, log);
        Predicate<EntryCursor> isShown = datedAfter == null
                ? entry -> true
                : SequenceRange.datedAfter(
                        history,
                        OptionValues.time(datedAfter)
                                .orElseThrow(() -> new UsageException("--dated-after can't be '" + datedAfter
                                        + "': give a time such as 2024-03-10T14:05:09Z")));
        long[] skips = history.skips();
        RowWriter line = LINE.newRow();
        try (EntryPrinter printer = new EntryPrinter(output, terminal, Map.of(), path);
                ProgressLine progress = new ProgressLine(terminal, output.file().isEmpty(), System::nanoTime);
                EntryCursor entry = new EntryCursor(
                        history, log.readerNear(start -> start.sequence() < wanted.first()), wanted.last())) {
            printer.openIfEmpty(LINE);
            while (entry.sequence() < wanted.last() && entry.next()) {
                progress.at(entry.sequence(), wanted.last());
                if (!entry.isNote() && entry.sequence() >= wanted.first() && isShown.test(entry)) {
                    printer.print(
                            fill(line.clear(), entry, Arrays.binarySearch(skips, entry.sequence()) >= 0), List.of());
                }
            }
        }
        return ExitCodes.SUCCESS;
    }

    private Row fill(RowWriter line, EntryCursor entry, boolean skipped) {
        int kind = entry.kind() == EntryKind.WATERMARK && entry.value() == Operator.END_OF_TIME
                ? EntryKind.END
                : entry.kind();
        PipelineDescription pipeline = entry.writer().pipeline();
        line.set(LINE.longField("sequence"), entry.sequence())
                .set(LINE.timestampField("journaled"), entry.timeNs())
                .set(LINE.stringField("kind"), (skipped ? "skipped " : "") + KINDS.get(kind));
        if (kind == EntryKind.TICK || kind == EntryKind.WATERMARK) {
            line.set(LINE.timestampField("time"), entry.value());
        }
        if ((EntryKind.isRecord(kind) || EntryKind.isOfPartition(kind)) && entry.value() != EntryKind.NO_POSITION) {
            line.set(LINE.longField("position"), entry.value());
        }
        if (kind != EntryKind.TICK) {
            line.set(
                    LINE.stringField("of"),
                    EntryKind.isReply(kind)
                            ? pipeline.callers().get(entry.channel()).name()
                            : pipeline.inputs().get(entry.channel()).name());
        }
        if (entry.hasRow()) {
            Schema schema = kind == EntryKind.ROW
                    ? pipeline.inputs().get(entry.channel()).schema()
                    : kind == EntryKind.REPLY
                            ? pipeline.callers().get(entry.channel()).schema()
                            : kind == EntryKind.PARTITION_OPEN ? EntryKind.EPOCH_SCHEMA : EntryKind.UNREADABLE_SCHEMA;
            line.set(
                    LINE.jsonField("row"),
                    entry.row(views.computeIfAbsent(schema, FlatRow::view)).toString());
        }
        return line;
    }
}
