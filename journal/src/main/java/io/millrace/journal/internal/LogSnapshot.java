package io.millrace.journal.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What a log held at one moment.
 *
 * @param firstSequence the first that is kept; 1 past the last if there is none
 * @param end its sequence is at least the forced one, even where damage keeps a reader from getting there
 */
public record LogSnapshot(
        JournalFolder folder, long firstSequence, long firstTimeNs, long forcedSequence, LogPosition end) {
    /** It reads the first and the last segment only, and reports no damage. */
    public static LogSnapshot of(JournalFolder folder) throws IOException {
        long forced = ForcedMark.read(folder);
        List<Long> numbers = folder.segments();
        LogPosition end = LogPosition.START;
        for (int i = numbers.size() - 1; i >= 0 && end.offset() == 0; i--) {
            try (LogReader reader = LogReader.ofSegment(folder, numbers.get(i), LogReader.NO_PROMISE)) {
                end = reader.skipToEnd();
            }
        }
        end = new LogPosition(Math.max(end.sequence(), forced), end.timeNs(), end.segment(), end.offset());
        Optional<LogPosition> start = numbers.isEmpty() ? Optional.empty() : startOf(folder, numbers.get(0));
        return new LogSnapshot(
                folder,
                numbers.isEmpty() || numbers.get(0) == 1
                        ? 1
                        : start.orElse(LogPosition.START).sequence() + 1,
                start.orElse(end).timeNs(),
                forced,
                end);
    }

    /** The sequence before a segment's first frame, with that frame's time; empty if it has no sound one. */
    public static Optional<LogPosition> startOf(JournalFolder folder, long number) throws IOException {
        try (SegmentReader reader = SegmentReader.open(folder, number, 0)) {
            return reader.next()
                    ? Optional.of(new LogPosition(reader.firstSequence() - 1, reader.timeNs(), number, 0))
                    : Optional.empty();
        } catch (DamageException e) {
            return Optional.empty();
        }
    }

    /** Throws if a segment is missing between two others. It reads no more than it takes to name the loss. */
    public static void requireNoGap(JournalFolder folder) throws IOException {
        List<Long> numbers = new ArrayList<>();
        for (long number : folder.segments()) {
            if (Files.exists(folder.segmentFile(number))) {
                numbers.add(number);
            }
        }
        long forced = ForcedMark.read(folder);
        for (int i = 1; i < numbers.size(); i++) {
            if (numbers.get(i) != numbers.get(i - 1) + 1) {
                try (LogReader reader = LogReader.ofSegment(folder, numbers.get(i - 1), forced)) {
                    reader.skipToEnd();
                }
            }
        }
    }

    public LogReader reader(LogPosition from) throws IOException {
        return new LogReader(folder, from, forcedSequence);
    }

    /** A reader from the start of the last segment that begins at a place that passes this test, or from the first. */
    public LogReader readerNear(Predicate<LogPosition> isEarlyEnough) throws IOException {
        List<Long> numbers = folder.segments();
        for (int i = numbers.size() - 1; i > 0; i--) {
            if (startOf(folder, numbers.get(i)).filter(isEarlyEnough).isPresent()) {
                return LogReader.ofSegment(folder, numbers.get(i), forcedSequence);
            }
        }
        return reader(LogPosition.START);
    }
}
