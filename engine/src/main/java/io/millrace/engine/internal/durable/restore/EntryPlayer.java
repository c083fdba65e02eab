package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.ringbuffer.internal.RingEntries;
import org.agrona.concurrent.UnsafeBuffer;

/** Has a sequencer process journaled entries. A live job, recovery and replay all come this way. The sequencer's thread owns it. */
public final class EntryPlayer {
    private final Sequencer sequencer;
    private final JobClock clock;
    private final PipelineDescription own;
    private final boolean anyName;
    private final long[] skips;
    private final VersionHistory history;
    private int nextSkip;
    private PipelineDescription writer;
    private EntryTranslator translator;

    public EntryPlayer(
            Sequencer sequencer, JobClock clock, PipelineDescription own, VersionHistory history, boolean anyName) {
        this.sequencer = sequencer;
        this.clock = clock;
        this.own = own;
        this.anyName = anyName;
        this.history = history;
        this.skips = history.skips();
        this.writer = own;
        this.translator = new EntryTranslator(own, own, false);
    }

    @SuppressWarnings("ReferenceEquality")
    public // Comparing whole descriptions would cost more than the entry.
    void play(EntryCursor entry) {
        if (entry.writer().pipeline() != writer) {
            writer = entry.writer().pipeline();
            translator = new EntryTranslator(writer, own, anyName);
        }
        clock.enterFrame(entry.timeNs());
        play(entry.sequence(), entry.bytes(), entry.at());
    }

    /** Plays an entry of its own pipeline, or of the last cursor's. */
    public void play(long sequence, UnsafeBuffer bytes, int at) {
        int kind = RingEntries.kind(bytes, at);
        int recorded = RingEntries.channel(bytes, at);
        int channel = translator.channel(kind, recorded);
        if (channel == EntryTranslator.UNUSED
                || (EntryKind.isReply(kind) && isOrphan(sequence, channel, RingEntries.value(bytes, at)))) {
            sequencer.entryContext().standAt(sequence);
        } else if (kind >= EntryKind.FIRST_NOTE) {
            sequencer.note(kind, channel, RingEntries.value(bytes, at));
        } else {
            sequencer.play(
                    sequence,
                    kind,
                    channel,
                    RingEntries.value(bytes, at),
                    translator.row(kind, recorded, bytes, at),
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
