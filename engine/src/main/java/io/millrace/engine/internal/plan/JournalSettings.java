package io.millrace.engine.internal.plan;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.JournalOptions;
import io.millrace.operators.internal.Durations;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A {@link JournalOptions}' content. */
public record JournalSettings(Path folder, boolean forcesEachFrame, long periodNs, Keeping keeping, Fixes fixes) {
    /** What stays on disk. {@link Long#MAX_VALUE} is no limit. */
    public record Keeping(int checkpoints, long ageNs, long bytes, long reserveBytes) {
        public Keeping withCheckpoints(int count) {
            return new Keeping(
                    (int) atLeast(1, count, "the number of checkpoints to keep"), ageNs, bytes, reserveBytes);
        }

        public Keeping withAge(Duration age) {
            return new Keeping(checkpoints, positiveNs("the journal's retention", age), bytes, reserveBytes);
        }

        public Keeping withBytes(long limit) {
            return new Keeping(checkpoints, ageNs, atLeast(1, limit, "the journal's size in bytes"), reserveBytes);
        }

        public Keeping withReserve(long reserve) {
            return new Keeping(checkpoints, ageNs, bytes, atLeast(0, reserve, "the journal's reserve in bytes"));
        }
    }

    /** One of a sink's rows. */
    public record Output(String sink, long id) {}

    /** What the user allows, to get past a start that was refused or failed. */
    public record Fixes(
            Set<Long> skips,
            boolean rebuilds,
            boolean recomputesTail,
            Set<String> droppable,
            Set<Output> skippedOutputs) {
        public Fixes withSkip(long sequence) {
            return new Fixes(
                    plus(skips, atLeast(1, sequence, "the sequence to skip")),
                    rebuilds,
                    recomputesTail,
                    droppable,
                    skippedOutputs);
        }

        public Fixes withSkippedOutput(String sink, long id) {
            return new Fixes(
                    skips,
                    rebuilds,
                    recomputesTail,
                    droppable,
                    plus(skippedOutputs, new Output(sink, atLeast(1, id, "the id of the output to skip"))));
        }

        public Fixes withRebuild() {
            return new Fixes(skips, true, recomputesTail, droppable, skippedOutputs);
        }

        public Fixes withRecompute() {
            return new Fixes(skips, rebuilds, true, droppable, skippedOutputs);
        }

        public Fixes withDropped(String step) {
            return new Fixes(skips, rebuilds, recomputesTail, plus(droppable, step), skippedOutputs);
        }

        private static <T> Set<T> plus(Set<T> set, T more) {
            return Stream.concat(set.stream(), Stream.of(more)).collect(Collectors.toUnmodifiableSet());
        }
    }

    public static JournalSettings defaults(Path folder) {
        return new JournalSettings(
                Objects.requireNonNull(folder, "folder"),
                false,
                TimeUnit.SECONDS.toNanos(30),
                new Keeping(3, Long.MAX_VALUE, Long.MAX_VALUE, 128L << 20),
                new Fixes(Set.of(), false, false, Set.of(), Set.of()));
    }

    public JournalSettings withForcing(boolean forces) {
        return new JournalSettings(folder, forces, periodNs, keeping, fixes);
    }

    public JournalSettings withPeriod(Duration period) {
        return new JournalSettings(
                folder, forcesEachFrame, positiveNs("the time between checkpoints", period), keeping, fixes);
    }

    public JournalSettings with(Keeping newKeeping) {
        return new JournalSettings(folder, forcesEachFrame, periodNs, newKeeping, fixes);
    }

    public JournalSettings with(Fixes newFixes) {
        return new JournalSettings(folder, forcesEachFrame, periodNs, keeping, newFixes);
    }

    private static long atLeast(long least, long value, String what) {
        if (value < least) {
            throw new InvalidPipelineException(what + " is " + value + ": give at least " + least);
        }
        return value;
    }

    private static long positiveNs(String what, Duration length) {
        try {
            return Durations.positiveNs(what, length);
        } catch (IllegalArgumentException e) {
            throw new InvalidPipelineException(String.valueOf(e.getMessage()), e);
        }
    }
}
