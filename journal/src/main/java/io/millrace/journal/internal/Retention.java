package io.millrace.journal.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Removes old checkpoints and segments. The log is only ever cut at a checkpoint's segment, and never past the oldest of the last
 * few, so what is kept can be recovered and replayed.
 *
 * @param checkpoints how many of the newest stay
 * @param ageNs at least so much of the log stays; {@link #UNLIMITED} for all of it
 * @param bytes at most so much stays, if the last few checkpoints allow
 */
public record Retention(int checkpoints, long ageNs, long bytes) {
    public static final long UNLIMITED = Long.MAX_VALUE;

    /** So many older checkpoints are spread over the retention, as places to cut at. */
    private static final int ANCHORS = 4;

    private static final long MIN_SEGMENT_BYTES = 1 << 16;

    private record Saved(JournalFolder.CheckpointName name, LogPosition place) {}

    public long segmentBytes() {
        return Math.max(MIN_SEGMENT_BYTES, Math.min(bytes / (2 * ANCHORS), LogOptions.MAX_SEGMENT_BYTES));
    }

    public long segmentNs() {
        return ageNs == UNLIMITED ? UNLIMITED : ageNs / (2 * ANCHORS);
    }

    /**
     * Call it after a checkpoint has been written.
     *
     * @param pinned checkpoints that stay as long as the log after them does
     * @param untrusted checkpoints that are damaged or superseded, which go at once
     */
    public void apply(
            LogWriter log,
            long nowNs,
            Set<JournalFolder.CheckpointName> pinned,
            Predicate<JournalFolder.CheckpointName> untrusted)
            throws IOException {
        JournalFolder folder = log.folder();
        List<Saved> all = new ArrayList<>();
        for (JournalFolder.CheckpointName name : folder.checkpoints()) {
            Optional<LogPosition> place = untrusted.test(name) ? Optional.empty() : placeOf(folder, name);
            if (place.isPresent()) {
                all.add(new Saved(name, place.get()));
            } else {
                Files.deleteIfExists(folder.checkpointFile(name));
            }
        }
        int recent = Math.max(0, all.size() - checkpoints);
        List<Long> segments = bytes == UNLIMITED && ageNs == UNLIMITED ? List.of() : folder.segments();
        NavigableMap<Long, Long> bytesFrom = bytes == UNLIMITED ? new TreeMap<>() : log.bytesFrom(segments);
        int cut = -1;
        for (int i = 0; i <= recent && i < all.size(); i++) {
            LogPosition place = all.get(i).place;
            boolean tooLargeBefore = (i == 0
                            ? bytesFrom.values().stream().findFirst().orElse(0L)
                            : bytesFrom.getOrDefault(all.get(i - 1).place.segment(), 0L))
                    > bytes;
            cut = tooLargeBefore || (ageNs != UNLIMITED && nowNs - place.timeNs() >= ageNs) ? i : cut;
        }
        for (long number : cut < 0 ? List.<Long>of() : segments) {
            if (number < all.get(cut).place.segment()) {
                folder.deleteSegment(number);
            }
        }
        LogPosition anchor = null;
        for (int i = 0; i < recent; i++) {
            Saved saved = all.get(i);
            if (i >= cut
                    && (pinned.contains(saved.name)
                            || isAnchor(anchor, saved.place, bytesFrom)
                            || (anchor == null && !Files.exists(folder.segmentFolder(1))))) {
                anchor = saved.place;
            } else {
                Files.delete(folder.checkpointFile(saved.name));
            }
        }
    }

    private boolean isAnchor(@Nullable LogPosition previous, LogPosition place, NavigableMap<Long, Long> bytesFrom) {
        if (previous == null) {
            return ageNs != UNLIMITED || bytes != UNLIMITED;
        }
        return (ageNs != UNLIMITED && place.timeNs() - previous.timeNs() >= ageNs / ANCHORS)
                || bytesFrom.getOrDefault(previous.segment(), 0L) - bytesFrom.getOrDefault(place.segment(), 0L)
                        >= bytes / ANCHORS;
    }

    private static Optional<LogPosition> placeOf(JournalFolder folder, JournalFolder.CheckpointName name)
            throws IOException {
        Path file = folder.checkpointFile(name);
        try (InputStream in = Files.newInputStream(file)) {
            return Optional.of(FileHeader.parse(in.readNBytes(FileHeader.BYTES), FileHeader.Kind.CHECKPOINT, file)
                    .place());
        } catch (DamageException e) {
            return Optional.empty();
        }
    }
}
