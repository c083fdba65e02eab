package io.millrace.journal.internal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log's frames in order, even while they are being written, and changes nothing. Where it can't go on before the forced
 * sequence it throws; after that sequence it has met the log's end. One thread owns it, and a frame is valid until the next.
 */
public final class LogReader implements Closeable {
    /** As a forced sequence: whatever can't be read is the end, and nobody asks why. */
    static final long NO_PROMISE = -2;

    /** For a reader that may begin at any sequence. */
    private static final long UNKNOWN = -1;

    private final JournalFolder folder;
    private final List<Long> numbers;
    private final long forcedSequence;
    private @Nullable SegmentReader segment;
    private long sequence;
    private long timeNs;
    private long number;
    private long offset;
    private boolean ended;
    private @Nullable String tear;

    /** Reads on from a place. From {@link LogPosition#START} it reads what is kept, wherever that begins. */
    public LogReader(JournalFolder folder, LogPosition from, long forcedSequence) throws IOException {
        this.folder = folder;
        this.numbers = folder.segments();
        this.forcedSequence = forcedSequence;
        this.timeNs = from.timeNs();
        this.number = from.segment() > 0 || numbers.isEmpty() ? from.segment() : numbers.get(0);
        this.offset = from.offset();
        this.sequence = from.offset() == 0 && number > 1 ? UNKNOWN : from.sequence();
    }

    /** Reads on from the start of a segment. */
    public static LogReader ofSegment(JournalFolder folder, long number, long forcedSequence) throws IOException {
        return new LogReader(folder, new LogPosition(0, Long.MIN_VALUE, number, 0), forcedSequence);
    }

    /** Moves to the next frame, and says whether there is one. */
    public boolean next() throws IOException {
        SegmentReader current = segment;
        if (current != null && !ended && current.next() && current.firstSequence() == sequence + 1) {
            return take(current);
        }
        return !ended && moveOn();
    }

    /** Says that frames have been appended. It may have read ahead into the room that they now fill, and would then open the segment anew to find them. */
    public void refresh() {
        if (segment != null) {
            segment.forgetBuffer();
        }
    }

    public LogPosition skipToEnd() throws IOException {
        boolean more = true;
        while (more) {
            more = next();
        }
        return place();
    }

    public UnsafeBuffer buffer() {
        return frame().buffer;
    }

    public int payloadAt() {
        return frame().payloadAt();
    }

    public int payloadLength() {
        return frame().payloadLength();
    }

    public long firstSequence() {
        return frame().firstSequence();
    }

    public long lastSequence() {
        return sequence;
    }

    public long timeNs() {
        return timeNs;
    }

    /** Just after the last frame that it gave. */
    public LogPosition place() {
        return offset == 0 ? LogPosition.START : new LogPosition(sequence, timeNs, number, offset);
    }

    /** Once it has ended: what lies past the end, unless that is at most a frame that was never finished. */
    public Optional<String> tear() {
        return Optional.ofNullable(tear);
    }

    @Override
    public void close() throws IOException {
        if (segment != null) {
            segment.close();
        }
    }

    private SegmentReader frame() {
        return Objects.requireNonNull(segment);
    }

    private boolean take(SegmentReader from) {
        sequence = from.firstSequence() + from.entries() - 1;
        timeNs = from.timeNs();
        number = from.number;
        offset = from.offset();
        return true;
    }

    /** Looks for the next sequence from the last frame's end on, through this segment and the later ones. */
    private boolean moveOn() throws IOException {
        String fault = null;
        long last = numbers.isEmpty() ? 0 : Math.max(number, numbers.get(numbers.size() - 1));
        for (long next = Math.max(1, number); next <= last; next++) {
            close();
            try {
                segment = SegmentReader.open(folder, next, next == number ? offset : 0);
            } catch (DamageException e) {
                fault = fault == null ? e.getMessage() : fault;
                continue;
            }
            boolean found = segment.next();
            if (found && (sequence == UNKNOWN ? fault == null : segment.firstSequence() == sequence + 1)) {
                return take(segment);
            }
            String here = segment.path + " is damaged at byte " + segment.offset();
            boolean broken = !found && segment.isBroken();
            if (found
                    || (forcedSequence != NO_PROMISE
                            && fault == null
                            && (broken || sequence < forcedSequence || forcedSequence == ForcedMark.NONE)
                            && segment.findFrameAfter(Math.max(0, sequence)))) {
                return stop(fault != null ? fault : found ? cutShort() : here, segment.firstSequence() - 1);
            }
            fault = fault == null && broken ? here : fault;
        }
        tear = fault != null && fault.contains(" at byte ") ? fault : null;
        ended = true;
        return sequence < forcedSequence
                && (sequence != UNKNOWN || forcedSequence > 0)
                && stop(fault == null ? cutShort() : fault, forcedSequence);
    }

    private String cutShort() throws IOException {
        Path file = folder.segmentFile(Math.max(1, number));
        if (!Files.exists(file)) {
            return file + " is missing";
        }
        boolean closedWell = Files.size(file) == offset + Frames.END_BYTES && !numbers.contains(number + 1);
        return closedWell
                ? folder.segmentFile(number + 1) + " is missing"
                : file + " is damaged or cut short at byte " + offset;
    }

    private boolean stop(String fault, long lastLost) throws DamageException {
        ended = true;
        String lost = sequence == UNKNOWN
                ? "the sequences up to " + lastLost + " are"
                : sequence + 1 >= lastLost
                        ? "sequence " + (sequence + 1) + " is"
                        : "sequences " + (sequence + 1) + " to " + lastLost + " are";
        if (sequence < forcedSequence || forcedSequence == ForcedMark.NONE) {
            throw new DamageException(fault + ", and " + lost + " lost: restore the file from a copy");
        }
        tear = fault + ", and " + lost + " lost";
        return false;
    }
}
