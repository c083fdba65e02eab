package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.context.Decisions;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.Lineage;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.EntryRows;
import io.millrace.engine.internal.entry.EntryTarget;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.request.RequestMemory;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.LogWriter;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Gathers a live job's entries into frames, journals each frame, and only then has the runner play it. The runner's thread owns it. */
final class FrameRecorder implements EntryTarget {
    /** Small enough to stay in the cache between being written and being played. */
    private static final int FRAME_BYTES = 1 << 17;

    private static final int NO_ENTRY = -1;

    /** So many frames share a reading of the clock, while they come this close together and no result depends on their time. */
    private static final int FRAMES_PER_READING = 16;

    private static final long BURST_FRAME_NS = 1000;

    private final LogWriter log;
    private final StageRunner runner;
    private final boolean usesClock;
    private final JobClock clock;
    private final EntryRows rows;
    private final InputPositions inputPositions;
    private final SinkDigest[] digests;
    private final SinkDigest.Copy[] noted;
    private final EntryBatch frame = new EntryBatch(LogWriter.HEADER_BYTES);
    private final FlatRow digest = FlatRow.allocate(EntryKind.DIGEST_SCHEMA, FlatRow.MAX_BYTES);
    private final Decisions decisions;
    /** The last sequence whose decisions are journaled; null in a job with no commit step. */
    private final @Nullable AtomicLong decidedSequence;

    private final @Nullable RequestMemory requests;

    private long frameNs;
    private int lastKind = NO_ENTRY;
    private int entries;
    private long nextStampNs;
    private long stampNs;
    private int stampedAt = NO_ENTRY;
    private long readNs;
    private int readPulse;
    private int sharers;
    private int maxSharers;

    FrameRecorder(LogWriter log, StageRunner runner, PipelineDescription own, InputPositions inputPositions) {
        this.log = log;
        this.runner = runner;
        this.decisions = runner.jobContext().decisions();
        this.decidedSequence = decisions.hasSteps() ? new AtomicLong() : null;
        this.requests = runner.requests();
        this.usesClock = runner.usesClock();
        this.clock = runner.jobContext().clock();
        this.rows = PipelineCodec.entryRowsOf(own);
        this.inputPositions = inputPositions;
        this.digests = own.sinks().stream()
                .map(sink -> runner.jobContext().digests().get(sink.name()))
                .toArray(SinkDigest[]::new);
        this.noted = Stream.generate(SinkDigest.Copy::new).limit(digests.length).toArray(SinkDigest.Copy[]::new);
        passOverDigests();
    }

    /** Takes the digests as they are now to be in the journal already. */
    void passOverDigests() {
        for (int i = 0; i < digests.length; i++) {
            digests[i].copyTo(noted[i]);
        }
    }

    /** Has the commit steps' own decisions journaled from now on. */
    void gatherDecisions(PipelineVersion version) {
        for (Map.Entry<String, Lineage.Commit> step :
                version.lineage().commits().entrySet()) {
            decisions.gather(step.getKey(), step.getValue().number());
        }
    }

    /** Journals what has been decided of the entries so far, which are all played. The time is their last frame's. */
    void settle(long timeNs) {
        if (decidedSequence == null) {
            return;
        }
        for (int i = 0; i < decisions.count(); i++) {
            frame.add(
                    decisions.isRefusedAt(i) ? EntryKind.REFUSED : EntryKind.COMMITTED,
                    decisions.channelAt(i),
                    decisions.sequenceAt(i),
                    null);
            if (frame.lengthBytes() >= FRAME_BYTES || i == decisions.count() - 1) {
                try {
                    log.append(frame.buffer().byteArray(), frame.lengthBytes(), 0, timeNs);
                } catch (IOException e) {
                    throw JobFailures.of("journal", log.lastSequence(), null, JournalErrors.of(e));
                }
                frame.clear();
            }
        }
        decisions.clear();
        decidedSequence.lazySet(log.lastSequence());
    }

    /** The last entry that another version can play, which takes its decisions too. Any thread may ask. */
    long settledSequence() {
        return decidedSequence == null ? log.lastSequence() : decidedSequence.get();
    }

    /** Appends this version's last entry, after a {@link #commit}. It says whether notes that waited went with it, which nothing has played. */
    boolean appendSwitch(int nextVersion, FlatRow handedOver) {
        boolean hasNotes = !frame.isEmpty();
        frame.add(EntryKind.SWITCH, 0, nextVersion, handedOver);
        entries = 1;
        append(frame.lengthBytes());
        frame.clear();
        settle(frameNs);
        return hasNotes;
    }

    @Override
    public void accept(int kind, int channel, long value, @Nullable FlatRow row) {
        // A request's id and its row reach the journal together or not at all.
        if (frame.lengthBytes() >= LogWriter.HEADER_BYTES + FRAME_BYTES && lastKind != EntryKind.REQUEST) {
            commit();
        }
        lastKind = kind;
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

    /** An entry that has a frame to itself is played from the caller's row, and not read back. */
    @Override
    public void process(int kind, int channel, long value, @Nullable FlatRow row) {
        boolean isAlone = frame.isEmpty() && kind < EntryKind.FIRST_NOTE;
        accept(kind, channel, value, row);
        if (!isAlone) {
            commit();
            return;
        }
        append(frame.lengthBytes());
        runner.stamp(stampedAt == NO_ENTRY ? LatencyRecorder.NO_STAMP : stampNs);
        runner.play(log.lastSequence(), kind, channel, value, row);
        endFrame();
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
        for (int at = LogWriter.HEADER_BYTES;
                at < length;
                at += RingEntries.sizeBytes(RingEntries.rowLength(bytes, at))) {
            int kind = RingEntries.kind(bytes, at);
            if (kind == EntryKind.ANSWER) {
                continue; // This very runner gave it.
            }
            sequence += kind < EntryKind.FIRST_NOTE ? 1 : 0;
            runner.stamp(at == stampedAt ? stampNs : LatencyRecorder.NO_STAMP);
            runner.play(
                    sequence,
                    kind,
                    RingEntries.channel(bytes, at),
                    RingEntries.value(bytes, at),
                    rows.rowOf(bytes, at));
        }
        endFrame();
        if (requests != null) {
            // It waits for the next frame, which saves an append. Until then, recovery computes the same answer.
            requests.noteAnswerIn(frame);
        }
    }

    private void endFrame() {
        runner.stamp(LatencyRecorder.NO_STAMP);
        stampedAt = NO_ENTRY;
        frame.clear();
        settle(frameNs);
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
            log.append(frame.buffer().byteArray(), frame.lengthBytes(), count, nowNs);
        } catch (IOException e) {
            throw shed(length, e);
        }
        frameNs = nowNs;
        clock.enterFrame(nowNs);
        inputPositions.onAccepted();
    }

    private RuntimeException shed(int length, IOException cause) {
        UnsafeBuffer bytes = frame.buffer();
        for (int at = LogWriter.HEADER_BYTES;
                at < length;
                at += RingEntries.sizeBytes(RingEntries.rowLength(bytes, at))) {
            runner.shed(RingEntries.kind(bytes, at), RingEntries.channel(bytes, at));
        }
        return JobFailures.of("journal", log.lastSequence() + 1, null, JournalErrors.of(cause));
    }

    private long frameTimeNs() {
        int pulse = log.pulse();
        if (++sharers >= maxSharers || pulse != readPulse) {
            long nowNs = clock.readNs();
            maxSharers =
                    !usesClock && nowNs > readNs && nowNs - readNs < sharers * BURST_FRAME_NS ? FRAMES_PER_READING : 1;
            sharers = 0;
            readNs = nowNs;
            readPulse = pulse;
        }
        return readNs;
    }
}
