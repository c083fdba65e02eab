package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.Replay;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.durable.format.Checkpoint;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.DigestCheck;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.state.internal.SavedFields;
import java.io.Closeable;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks one playback's outputs against the digests and checkpoints that its span recorded. One thread owns it. */
final class ReplayVerifier implements Closeable {
    private final VersionHistory history;
    private final LogSnapshot log;
    private final long partEnd;
    private final int versionNumber;
    private final long spanStart;
    private final long spanEnd;
    private final List<JournalFolder.CheckpointName> witnesses;
    private final Map<SinkDigest, DigestCheck> checks = new LinkedHashMap<>();
    private final Map<String, Long> shownRows = new HashMap<>();
    private @Nullable Checkpoint witness;

    /** Thrown where a verified replay differs from the recording. */
    static final class Divergence extends RuntimeException {
        Divergence(String where) {
            super(where);
        }
    }

    /** {@code partEnd} is the last sequence that is played. */
    ReplayVerifier(VersionHistory history, LogSnapshot log, VersionHistory.Span span, long partEnd) throws IOException {
        this.history = history;
        this.log = log;
        this.partEnd = partEnd;
        this.versionNumber = span.version().number();
        this.spanStart = span.from();
        // Such a span is played from the first entry, past digests of other pipelines, and all its own are void.
        this.spanEnd = history.hasVoidBase(span) ? 0 : Math.min(log.end().sequence(), span.to());
        // The next version's base ends this span, and stays longer than the span's own checkpoints.
        Stream<JournalFolder.CheckpointName> nextBase = history.spans().stream()
                .filter(next -> next.from() - 1 == span.to() && !history.isCorrected(span))
                .flatMap(next -> Stream.ofNullable(next.version().base()));
        this.witnesses = Stream.concat(nextBase, history.checkpointsOf(span).stream())
                .distinct()
                .toList();
    }

    Replay.Listener counting(Replay.Listener listener) {
        return (sink, row, delivery) -> {
            shownRows.merge(sink, 1L, Long::sum);
            listener.accept(sink, row, delivery);
        };
    }

    /** Watches a playback that starts from a checkpoint, or from nothing, and shows its rows from {@code first} on. */
    void watch(Playback playback, @Nullable Checkpoint from, long first) throws IOException {
        for (SinkDigest sinkDigest : playback.jobContext.digests().values()) {
            if (sinkDigest.sink().takesResults()) {
                EntryCursor digests = new EntryCursor(
                        history, log.reader(Checkpoint.placeOf(from)), log.end().sequence());
                DigestCheck check = new DigestCheck(
                        history,
                        digests,
                        sinkDigest,
                        spanEnd,
                        (where, isOld) -> new Divergence(where + advice(isOld, from)));
                checks.put(sinkDigest, check);
                sinkDigest.checkWith(check);
            }
        }
        witness = firstSound(witnesses.stream().filter(name -> name.sequence() >= first && name.sequence() <= partEnd));
    }

    /** Entries of an earlier release can leave other state now, which shows only in the rows after them. */
    private String advice(boolean isOld, @Nullable Checkpoint from) {
        if (isOld) {
            return ". Verify from a later sequence, or replay a copy from before the upgrade with that release";
        }
        long firstPlayed = Math.max(spanStart, from == null ? 1 : from.name().sequence() + 1);
        return history.isOfEarlierRelease(firstPlayed)
                ? ". An earlier release computed the state that the recorded run went on from, and CHANGELOG.md lists the answers that have"
                        + " been corrected since. Verify from sequence " + history.firstOfThisRelease() + " on"
                : "";
    }

    /** The sequence at which the playback has to stop next, for {@link #reached}. */
    long nextStop() {
        return witness != null ? witness.name().sequence() : partEnd;
    }

    /** Returns the rows that no digest covers, once the part has ended. */
    long reached(long sequence, Playback playback) throws IOException {
        if (witness != null && sequence == witness.name().sequence()) {
            compareWith(witness);
        }
        return sequence == partEnd ? settle(playback) : 0;
    }

    @Override
    public void close() throws IOException {
        try (Checkpoint unused = witness) {
            for (DigestCheck check : checks.values()) {
                check.close();
            }
        }
    }

    /** The digest of the range's last rows may lie past it, so this plays on until it has met one. */
    private long settle(Playback playback) throws IOException {
        Map<SinkDigest, Long> given = new HashMap<>();
        checks.forEach((sinkDigest, check) -> {
            check.requireNoneMissing(sinkDigest, partEnd);
            given.put(sinkDigest, sinkDigest.count());
        });
        LongSupplier inDoubt = () -> checks.entrySet().stream()
                .mapToLong(each -> Math.min(
                        shownRows.getOrDefault(each.getKey().sink().name(), 0L),
                        Math.max(
                                0,
                                given.getOrDefault(each.getKey(), 0L)
                                        - each.getValue().agreedRows())))
                .sum();
        witness = inDoubt.getAsLong() == 0
                ? null
                : firstSound(witnesses.stream()
                        .filter(name -> name.sequence() > partEnd && name.sequence() <= spanEnd)
                        .sorted(Comparator.comparingLong(JournalFolder.CheckpointName::sequence)));
        long limit = witness != null ? witness.name().sequence() : spanEnd;
        playback.showFrom(Long.MAX_VALUE);
        for (long at = partEnd + 1; at <= limit && inDoubt.getAsLong() > 0; at++) {
            playback.advanceTo(at, (sequence, timeNs) -> {});
        }
        if (witness != null && inDoubt.getAsLong() > 0) {
            compareWith(witness);
        }
        return inDoubt.getAsLong();
    }

    private @Nullable Checkpoint firstSound(Stream<JournalFolder.CheckpointName> names) throws IOException {
        return Checkpoint.firstSound(history.folder(), names.toList(), new HashSet<>());
    }

    /** Digests in the log say nothing of the rows after the last of them. A checkpoint says that there were none. */
    private void compareWith(Checkpoint checkpoint) throws IOException {
        try (checkpoint) {
            witness = null;
            checks.forEach((sinkDigest, check) -> {
                SinkDigest.Copy recorded = new SinkDigest.Copy();
                history.nameIn(
                                sinkDigest.sink().name(),
                                versionNumber,
                                checkpoint.name().version())
                        .map(name -> checkpoint.manifest().fields().get(SinkDigest.keyOf(name)))
                        .ifPresent(values -> SavedFields.load(recorded, values));
                check.requireNoneMissing(sinkDigest, checkpoint.name().sequence());
                check.require(sinkDigest, recorded);
            });
        }
    }
}
