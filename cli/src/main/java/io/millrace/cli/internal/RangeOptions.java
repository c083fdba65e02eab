package io.millrace.cli.internal;

import io.millrace.endpoints.internal.Choices;
import io.millrace.endpoints.internal.UsageException;
import io.millrace.engine.Replay;
import io.millrace.engine.internal.durable.History;
import io.millrace.engine.internal.durable.Range;
import io.millrace.journal.internal.Log;
import java.io.IOException;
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

    static Range.Bound bound(String option, @Nullable String value) {
        if (value == null) {
            return Range.Bound.NONE;
        }
        if (value.matches("[1-9]\\d{0,17}")) {
            return new Range.Bound(Long.parseLong(value), null);
        }
        return new Range.Bound(
                0,
                Choices.time(value)
                        .orElseThrow(() -> new UsageException(option + " can't be '" + value
                                + "': give a sequence from 1 on, or a time such as 2024-03-10T14:05:09Z")));
    }

    static Replay narrow(Replay replay, Range.Bound from, Range.Bound until, boolean byEventTime) {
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

    Range within(History history, Log log) throws IOException {
        return Range.of(history, log, bound("--from", from), bound("--until", until), byEventTime);
    }
}
