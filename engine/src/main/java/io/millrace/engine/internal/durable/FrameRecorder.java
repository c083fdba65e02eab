package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.EntryPlayer;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.EntryLog;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.journal.internal.LogWriter;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Gathers a live job's entries into frames, journals each, and only then plays it. It belongs to the sequencer's thread. */
final class FrameRecorder implements EntryLog {
    /** Small enough to stay in the cache between being written and being played. */
    private static final int FRAME_BYTES = 1 << 17;

    private static final int NO_ENTRY = -1;

    /** So many frames share a reading of the clock, while they come this close together and no result depends on their time. */
    private static final int FRAMES_PER_READING = 16;

    private static final long BURST_FRAME_NS = 1000;

    private final LogWriter log;
    private final Sequencer sequencer;
    private final JobClock clock;
    private final EntryPlayer player;
    private final InputPositions inputPositions;
    private final SinkDigest[] digests;
    private final SinkDigest.Copy[] noted;
    private final EntryBatch frame = new EntryBatch();
    private final FlatRow digest = FlatRow.allocate(EntryKind.DIGEST_SCHEMA, FlatRow.MAX_BYTES);
    private int entries;
    private long nextStampNs;
    private long stampNs;
    private int stampedAt = NO_ENTRY;
    private long readNs;
    private int readPulse;
    private int sharers;
    private int maxSharers;

    FrameRecorder(
            LogWriter log,
            JobContext jobContext,
            Sequencer sequencer,
            PipelineDescription own,
            VersionHistory history,
            InputPositions inputPositions) {
        this.log = log;
        this.sequencer = sequencer;
        this.clock = jobContext.clock();
        this.player = new EntryPlayer(sequencer, clock, own, history, false);
        this.inputPositions = inputPositions;
        this.digests = own.sinks().stream()
                .map(sink -> jobContext.digests().get(sink.name()))
                .toArray(SinkDigest[]::new);
        this.noted = Stream.generate(SinkDigest.Copy::new).limit(digests.length).toArray(SinkDigest.Copy[]::new);
        for (int i = 0; i < digests.length; i++) {
            digests[i].copyTo(noted[i]);
        }
    }

    @Override
    public void add(int kind, int channel, long value, @Nullable FlatRow row) {
        if (frame.lengthBytes() >= FRAME_BYTES) {
            commit();
        }
        if (kind < EntryKind.FIRST_NOTE) {
            entries++;
            inputPositions.take(kind, channel, value, row);
            if (nextStampNs != LatencyRecorder.NO_STAMP) {
                stampNs = nextStampNs;
                stampedAt = frame.lengthBytes();
                nextStampNs = LatencyRecorder.NO_STAMP;
            }
        }
        frame.add(kind, channel, value, row);
    }

    @Override
    public void stamp(long newStampNs) {
        nextStampNs = newStampNs;
    }

    @Override
    public void commit() {
        if (entries == 0) {
            return;
        }
        int length = frame.lengthBytes();
        long sequence = log.lastSequence();
        append(length);
        UnsafeBuffer bytes = frame.buffer();
        for (int at = 0; at < length; at += RingEntries.sizeBytes(RingEntries.rowLength(bytes, at))) {
            sequence += RingEntries.kind(bytes, at) < EntryKind.FIRST_NOTE ? 1 : 0;
            sequencer.entryContext().stamp(at == stampedAt ? stampNs : LatencyRecorder.NO_STAMP);
            player.play(sequence, bytes, at);
        }
        sequencer.entryContext().stamp(LatencyRecorder.NO_STAMP);
        stampedAt = NO_ENTRY;
        frame.clear();
    }

    /** The digests are of the outputs that earlier frames gave. */
    private void append(int length) {
        for (int i = 0; i < digests.length; i++) {
            if (digests[i].copyTo(noted[i])) {
                frame.add(
                        EntryKind.DIGEST,
                        i,
                        noted[i].count,
                        digest.set(EntryKind.LAST_SEQUENCE, noted[i].sequence)
                                .set(EntryKind.DIGEST_VALUE, noted[i].digest));
            }
        }
        long nowNs = frameTimeNs();
        int count = entries;
        entries = 0;
        try {
            log.append(frame.buffer(), frame.lengthBytes(), count, nowNs);
        } catch (IOException e) {
            for (int at = 0; at < length; at += RingEntries.sizeBytes(RingEntries.rowLength(frame.buffer(), at))) {
                sequencer.skip(frame.buffer(), at);
            }
            throw JobFailures.of("journal", log.lastSequence() + 1, null, JournalErrors.of(e));
        }
        clock.enterFrame(nowNs);
        inputPositions.onAccepted();
    }

    private long frameTimeNs() {
        int pulse = log.pulse();
        if (++sharers >= maxSharers || pulse != readPulse) {
            long nowNs = clock.readNs();
            maxSharers = sequencer.ticker() == null && nowNs > readNs && nowNs - readNs < sharers * BURST_FRAME_NS
                    ? FRAMES_PER_READING
                    : 1;
            sharers = 0;
            readNs = nowNs;
            readPulse = pulse;
        }
        return readNs;
    }
}
