package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.flow.EntryKind;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.ringbuffer.internal.Entries;
import org.agrona.concurrent.UnsafeBuffer;

/** Has a sequencer process journaled entries. A live job, recovery and replay all come this way. The sequencer's thread owns it. */
final class Player {
    private final Sequencer sequencer;
    private final JobClock clock;
    private final Description own;
    private final boolean anyName;
    private final long[] skips;
    private final History history;
    private int nextSkip;
    private Description writer;
    private Translation translation;

    Player(Sequencer sequencer, JobClock clock, Description own, History history, boolean anyName) {
        this.sequencer = sequencer;
        this.clock = clock;
        this.own = own;
        this.anyName = anyName;
        this.history = history;
        this.skips = history.skips();
        this.writer = own;
        this.translation = new Translation(own, own, false);
    }

    @SuppressWarnings("ReferenceEquality") // Comparing whole descriptions would cost more than the entry.
    void play(EntryCursor entry) {
        if (entry.writer().pipeline() != writer) {
            writer = entry.writer().pipeline();
            translation = new Translation(writer, own, anyName);
        }
        clock.enterFrame(entry.timeNs());
        play(entry.sequence(), entry.bytes(), entry.at());
    }

    /** Plays an entry of its own pipeline, or of the last cursor's. */
    void play(long sequence, UnsafeBuffer bytes, int at) {
        int kind = Entries.kind(bytes, at);
        int recorded = Entries.channel(bytes, at);
        int channel = translation.channel(kind, recorded);
        if (channel == Translation.UNUSED
                || (EntryKind.isReply(kind) && isOrphan(sequence, channel, Entries.value(bytes, at)))) {
            sequencer.trace().standAt(sequence);
        } else if (kind >= EntryKind.FIRST_NOTE) {
            sequencer.note(kind, channel, Entries.value(bytes, at));
        } else {
            sequencer.play(
                    sequence,
                    kind,
                    channel,
                    Entries.value(bytes, at),
                    translation.row(kind, recorded, bytes, at),
                    isSkipped(sequence));
        }
    }

    /** A reply to a row that a later skip or other code has taken away. Whatever waits instead gets a call of its own. */
    private boolean isOrphan(long sequence, int channel, long requestDigest) {
        return !sequencer.awaitsReply(channel, requestDigest) && history.isOverruled(sequence);
    }

    private boolean isSkipped(long sequence) {
        while (nextSkip < skips.length && skips[nextSkip] < sequence) {
            nextSkip++;
        }
        return nextSkip < skips.length && skips[nextSkip] == sequence;
    }
}
