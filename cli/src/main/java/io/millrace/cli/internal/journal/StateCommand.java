package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.options.ResultOptions;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.ProgressLine;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.KeyState;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Replay;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.JournalReader.Bound;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.row.MaskKey;
import io.millrace.row.Schema;
import io.millrace.row.internal.RowText;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.agrona.LangUtil;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code millrace journal state}. */
@Command(name = "state", description = "Show what the pipeline's steps held for each key, just after an entry.")
final class StateCommand implements Callable<Integer> {
    private static final Schema LINE = Schema.builder()
            .string("step")
            .json("key")
            .string("state")
            .json("value")
            .build();

    private final Terminal terminal;
    private @Nullable MaskedKey masked;

    @Parameters(paramLabel = "DIR", description = "The journal's folder.")
    private Path path = Path.of("");

    @Option(
            names = "--at",
            paramLabel = "SEQ|TIME",
            description = "The entry, or the last by this time. Default: the journal's last.")
    private @Nullable String at;

    @Option(names = "--event-time", description = RangeOptions.EVENT_TIME)
    private boolean byEventTime;

    @Option(
            names = "--key",
            paramLabel = "K",
            description = "Only the keys that have this value in a field, or these values with commas between.")
    private @Nullable String key;

    @Mixin
    private final PipelineOptions pipelines = new PipelineOptions();

    @Mixin
    private final ResultOptions output = new ResultOptions();

    StateCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws Exception {
        JournalReader journal = JournalReader.of(path);
        masked = journal.maskKeyCheck().map(MaskedKey::new).orElse(null);
        Pipeline[] recorded = pipelines.recorded(journal);
        Replay replay = RangeOptions.narrow(Replay.of(path), Bound.NONE, RangeOptions.bound("--at", at), byEventTime);
        long end = journal.summary().lastSequence();
        if (RangeOptions.bound("--at", at).sequence() > end) {
            throw new UsageException(
                    "--at is " + at + ", but the journal ends at sequence " + end + ": give at most that");
        }
        MutableLong keys = new MutableLong();
        long sequence;
        try (EntryPrinter printer = new EntryPrinter(output, terminal, Map.of(), path);
                ProgressLine line = new ProgressLine(terminal, false, System::nanoTime)) {
            sequence = replay.onProgress(line)
                    .state(
                            this::isWanted,
                            (step, fields, state) -> {
                                line.closeBeforeRows();
                                keys.increment();
                                print(printer, step, fields, state);
                            },
                            recorded);
            printer.openIfEmpty(LINE);
        }
        terminal.say("after sequence " + sequence + ": "
                + (keys.get() == 0
                        ? "no step holds " + (key == null ? "a key" : "that key")
                        : keys.get() + (keys.get() == 1 ? " key" : " keys")));
        return ExitCodes.SUCCESS;
    }

    private boolean isWanted(Map<String, @Nullable Object> fields) {
        if (key == null) {
            return true;
        }
        String whole = key;
        List<@Nullable Object> values = new ArrayList<>(fields.values());
        String[] parts = whole.split(",", -1);
        return values.stream().anyMatch(value -> matches(whole, value))
                || (parts.length == values.size()
                        && IntStream.range(0, parts.length).allMatch(i -> matches(parts[i].strip(), values.get(i))));
    }

    private boolean matches(String text, @Nullable Object value) {
        if (masked != null && value instanceof String token && MaskKey.isToken(token)) {
            return masked.matches(text, token);
        }
        if (value instanceof Number number) {
            try {
                return new BigDecimal(text).compareTo(new BigDecimal(number.toString())) == 0;
            } catch (NumberFormatException other) {
                return text.equals(number.toString());
            }
        }
        if (value instanceof Instant time) {
            return OptionValues.time(text).filter(time::equals).isPresent();
        }
        return value instanceof String ? text.equals(value) : text.equalsIgnoreCase(String.valueOf(value));
    }

    private static void print(EntryPrinter printer, String step, Map<String, @Nullable Object> fields, KeyState copy) {
        BiConsumer<String, String> line = (state, json) -> {
            try {
                printer.print(
                        LINE.newRow()
                                .set(LINE.stringField("step"), step)
                                .set(LINE.jsonField("key"), RowText.of(fields))
                                .set(LINE.stringField("state"), state)
                                .set(LINE.jsonField("value"), json),
                        List.of());
            } catch (Exception e) {
                LangUtil.rethrowUnchecked(e);
            }
        };
        copy.rows().forEach(row -> line.accept("row", row.toString()));
        copy.lists().forEach((name, rows) -> rows.forEach(row -> line.accept(name, row.toString())));
        copy.maps()
                .forEach((name, map) -> map.forEach(
                        (mapKey, value) -> line.accept(name, "{\"key\":" + mapKey + ",\"value\":" + value + "}")));
        copy.timers().forEach(time -> line.accept("timer", "\"" + time + "\""));
    }
}
