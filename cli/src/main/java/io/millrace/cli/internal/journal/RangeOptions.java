package io.millrace.cli.internal.journal;

import io.millrace.engine.Replay;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.JournalReader.Bound;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that pick a stretch of a journal. */
final class RangeOptions {
    static final String EVENT_TIME = "Times are the rows' own, not those at which they were journaled.";

    @Option(
            names = "--from",
            paramLabel = "SEQ|TIME",
            description = "Begin with this entry, or the first from this time on.")
    private @Nullable String from;

    @Option(names = "--until", paramLabel = "SEQ|TIME", description = "End with this entry, or the last by this time.")
    private @Nullable String until;

    @Option(names = "--event-time", description = EVENT_TIME)
    private boolean byEventTime;

    static Bound bound(String option, @Nullable String value) {
        if (value == null) {
            return Bound.NONE;
        }
        if (value.matches("[1-9]\\d{0,17}")) {
            return new Bound(Long.parseLong(value), null);
        }
        return new Bound(
                0,
                OptionValues.time(value)
                        .orElseThrow(() -> new UsageException(option + " can't be '" + value
                                + "': give a sequence from 1 on, or a time such as 2024-03-10T14:05:09Z")));
    }

    static Replay narrow(Replay replay, Bound from, Bound until, boolean byEventTime) {
        Replay narrowed = from.time() != null
                ? replay.from(from.time())
                : from.sequence() > 0 ? replay.from(from.sequence()) : replay;
        narrowed = until.time() != null
                ? narrowed.until(until.time())
                : until.sequence() > 0 ? narrowed.until(until.sequence()) : narrowed;
        return byEventTime ? narrowed.byEventTime() : narrowed;
    }

    Replay narrow(Replay replay) {
        return narrow(replay, bound("--from", from), bound("--until", until), byEventTime);
    }

    JournalReader.Entries entriesOf(JournalReader journal, @Nullable Instant datedAfter) throws IOException {
        return journal.entries(bound("--from", from), bound("--until", until), byEventTime, datedAfter);
    }
}
