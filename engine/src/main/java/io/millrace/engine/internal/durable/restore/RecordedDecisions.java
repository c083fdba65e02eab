package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.internal.context.Decisions;
import io.millrace.engine.internal.context.Decisions.Decision;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.Lineage;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogReader;
import io.millrace.ringbuffer.internal.RingEntries;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Has a runner's commit steps obey what the journal says was decided. A decision is journaled after its entry, so each channel has a reader that
 * runs ahead of the player's. The runner's thread owns it.
 */
public final class RecordedDecisions implements Closeable {
    private final VersionHistory history;
    private final LogPosition from;
    private final Use use;
    private final Decisions decisions;
    private final Map<String, History> steps = new TreeMap<>();

    /** What the entries are played for. A row of which the journal has no decision was committed, unless said otherwise. */
    public enum Use {
        /** For state up to a checkpoint. */
        STATE,
        /** For state, while the log grows. */
        CATCHING_UP,
        /** For outputs too. The rows after the last decision are open, since a crash may have come before theirs. */
        OUTPUTS
    }

    /** @param version the one whose pipeline the runner has */
    public RecordedDecisions(
            VersionHistory history, PipelineVersion version, LogPosition from, Use use, Decisions decisions) {
        this.history = history;
        this.from = from;
        this.use = use;
        this.decisions = decisions;
        version.lineage().commits().forEach((name, commit) -> steps.put(name, new History(commit)));
        steps.forEach(decisions::obey);
    }

    /** Once all up to a sequence is played: the steps whose refusals could not be told apart, since other rows have come to them than then. */
    public List<String> confusedSteps(long lastSequence) {
        return steps.entrySet().stream()
                .filter(step -> step.getValue().isConfused(lastSequence))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Lets the steps' conditions decide again. */
    public void release() {
        for (String step : steps.keySet()) {
            decisions.obey(step, null);
        }
    }

    @Override
    public void close() throws IOException {
        for (History step : steps.values()) {
            for (Channel channel : step.all()) {
                channel.close();
            }
        }
    }

    private final class History implements Decisions.Past {
        private final Channel[] onArrival;
        private final Channel[] others;
        private boolean hasStrangers;

        History(Lineage.Commit commit) {
            this.onArrival = commit.numbers().stream()
                    .map(number -> new Channel(number, true))
                    .toArray(Channel[]::new);
            this.others = commit.numbers().stream()
                    .map(number -> new Channel(number, false))
                    .toArray(Channel[]::new);
        }

        @Override
        public Decision next(long sequence, boolean isOnArrival) {
            Channel[] channels = isOnArrival ? onArrival : others;
            boolean isRefused = false;
            for (Channel channel : channels) {
                if (channel.covers(sequence)) {
                    Decision decision = channel.take(sequence);
                    if (use == Use.OUTPUTS && channels[0].hasEnded) {
                        return Decision.OPEN;
                    }
                    isRefused |= decision == Decision.REFUSED;
                    hasStrangers |= decision == Decision.OPEN && !isOnArrival;
                }
            }
            return isRefused ? Decision.REFUSED : Decision.COMMITTED;
        }

        boolean isConfused(long lastSequence) {
            all().forEach(channel -> channel.passOver(lastSequence + 1));
            return (hasStrangers || Stream.of(others).anyMatch(channel -> channel.hasUnused))
                    && all().stream().anyMatch(channel -> channel.hasRefusals);
        }

        List<Channel> all() {
            return Stream.concat(Stream.of(onArrival), Stream.of(others)).toList();
        }
    }

    private final class Channel implements Closeable {
        private final int id;
        /** The entries of the versions that wrote it: from the first, and up to the second. */
        private long firstSequence = Long.MAX_VALUE;

        private long endSequence = Long.MAX_VALUE;

        private @Nullable LogReader reader;
        private int at;
        private int end;
        private boolean hasEnded;
        private boolean hasUnused;
        private boolean hasRefusals;

        // The decision that is read and not yet taken, or OPEN.
        private Decision head = Decision.OPEN;
        private long headSequence;

        Channel(int number, boolean isOnArrival) {
            this.id = Decisions.channelOf(number, isOnArrival);
            for (PipelineVersion version : history.versions()) {
                if (version.lineage().commits().values().stream().anyMatch(commit -> commit.number() == number)) {
                    firstSequence = Math.min(firstSequence, version.firstSequence());
                } else if (firstSequence < Long.MAX_VALUE) {
                    endSequence = Math.min(endSequence, version.firstSequence());
                }
            }
        }

        boolean covers(long sequence) {
            return sequence >= firstSequence && sequence < endSequence;
        }

        /** The next decision of an entry, or OPEN if it has no more. */
        Decision take(long sequence) {
            passOver(sequence);
            Decision taken = headSequence == sequence ? head : Decision.OPEN;
            if (taken != Decision.OPEN) {
                hasRefusals |= taken == Decision.REFUSED;
                head = Decision.OPEN;
            }
            return taken;
        }

        /** Drops the decisions of the entries before a sequence. */
        void passOver(long sequence) {
            try {
                while ((head != Decision.OPEN || readHead()) && headSequence < sequence) {
                    boolean isPlayed = headSequence > from.sequence();
                    hasUnused |= isPlayed;
                    hasRefusals |= isPlayed && head == Decision.REFUSED;
                    head = Decision.OPEN;
                }
            } catch (IOException e) {
                throw JournalErrors.of(e);
            }
        }

        @Override
        public void close() throws IOException {
            if (reader != null) {
                reader.close();
            }
        }

        private boolean readHead() throws IOException {
            while (at < end || nextFrame()) {
                UnsafeBuffer bytes = Objects.requireNonNull(reader).buffer();
                int note = at;
                at += RingEntries.sizeBytes(RingEntries.rowLength(bytes, note));
                if (RingEntries.channel(bytes, note) == id) {
                    head = RingEntries.kind(bytes, note) == EntryKind.COMMITTED ? Decision.COMMITTED : Decision.REFUSED;
                    headSequence = RingEntries.value(bytes, note);
                    return true;
                }
            }
            return false;
        }

        private boolean nextFrame() throws IOException {
            boolean isOpenedAnew = reader == null;
            LogReader frames = reader == null ? open(from) : reader;
            while (!hasEnded) {
                if (frames.next()) {
                    if (frames.lastSequence() < frames.firstSequence()) {
                        at = frames.payloadAt();
                        end = at + frames.payloadLength();
                        return true;
                    }
                } else if (use != Use.CATCHING_UP) {
                    hasEnded = true;
                } else if (isOpenedAnew) {
                    return false;
                } else {
                    // A reader knows only the segments that were there when it was made.
                    frames = open(frames.place());
                    isOpenedAnew = true;
                }
            }
            return false;
        }

        private LogReader open(LogPosition place) throws IOException {
            close();
            LogReader opened = new LogReader(history.folder(), place, 0);
            reader = opened;
            return opened;
        }
    }
}
