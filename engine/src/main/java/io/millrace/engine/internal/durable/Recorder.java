package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.flow.EntryKind;
import io.millrace.engine.internal.flow.EntryLog;
import io.millrace.engine.internal.flow.Failures;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.flow.Tally;
import io.millrace.engine.internal.metrics.Latency;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.journal.internal.LogWriter;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Gathers a live job's entries into frames, journals each, and only then plays it. It belongs to the sequencer's thread. */
final class Recorder implements EntryLog {
    /** Small enough to stay in the cache between being written and being played. */
    private static final int FRAME_BYTES = 1 << 17;

    private static final int NO_ENTRY = -1;

    /** So many frames share a reading of the clock, while they come this close together and no result depends on their time. */
    private static final int FRAMES_PER_READING = 16;

    private static final long BURST_FRAME_NS = 1000;

    private final LogWriter log;
    private final Sequencer sequencer;
    private final JobClock clock;
    private final Player player;
    private final Feeds feeds;
    private final Tally[] tallies;
    private final Tally.Copy[] noted;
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

    Recorder(LogWriter log, JobParts parts, Sequencer sequencer, Description own, History history, Feeds feeds) {
        this.log = log;
        this.sequencer = sequencer;
        this.clock = parts.clock();
        this.player = new Player(sequencer, clock, own, history, false);
        this.feeds = feeds;
        this.tallies = own.sinks().stream()
                .map(sink -> parts.tallies().get(sink.name()))
                .toArray(Tally[]::new);
        this.noted = Stream.generate(Tally.Copy::new).limit(tallies.length).toArray(Tally.Copy[]::new);
        for (int i = 0; i < tallies.length; i++) {
            tallies[i].copyTo(noted[i]);
        }
    }

    @Override
    public void add(int kind, int channel, long value, @Nullable FlatRow row) {
        if (frame.lengthBytes() >= FRAME_BYTES) {
            commit();
        }
        if (kind < EntryKind.FIRST_NOTE) {
            entries++;
            feeds.take(kind, channel, value, row);
            if (nextStampNs != Latency.NO_STAMP) {
                stampNs = nextStampNs;
                stampedAt = frame.lengthBytes();
                nextStampNs = Latency.NO_STAMP;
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
        for (int at = 0; at < length; at += Entries.sizeBytes(Entries.rowLength(bytes, at))) {
            sequence += Entries.kind(bytes, at) < EntryKind.FIRST_NOTE ? 1 : 0;
            sequencer.trace().stamp(at == stampedAt ? stampNs : Latency.NO_STAMP);
            player.play(sequence, bytes, at);
        }
        sequencer.trace().stamp(Latency.NO_STAMP);
        stampedAt = NO_ENTRY;
        frame.clear();
    }

    /** The digests are of the outputs that earlier frames gave. */
    private void append(int length) {
        for (int i = 0; i < tallies.length; i++) {
            if (tallies[i].copyTo(noted[i])) {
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
            for (int at = 0; at < length; at += Entries.sizeBytes(Entries.rowLength(frame.buffer(), at))) {
                sequencer.skip(frame.buffer(), at);
            }
            throw Failures.of("journal", log.lastSequence() + 1, null, Problems.of(e));
        }
        clock.enterFrame(nowNs);
        feeds.onAccepted();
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
