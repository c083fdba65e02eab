package io.millrace.cli.internal.bench;

import io.millrace.engine.Source;
import io.millrace.engine.tooling.EventTimeReader;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a query's streams, in memory and merged by event time as a run would read them. It plays them again and
 * again, each lap later in event time than the one before. One thread owns it.
 *
 * <pre>
 * | row length: 4 | stream: 2 | whether the time is a number in text: 2 | time: 8 | its text's start and end: 4 + 4 | row |
 * </pre>
 */
public final class RecordedRows {
    private static final int STREAM_AT = 4;
    private static final int IS_NUMBER_AT = 6;
    private static final int TIME_AT = 8;
    private static final int FROM_AT = 16;
    private static final int TO_AT = 20;
    private static final int HEADER_BYTES = 24;

    /** A year short of a TIMESTAMP's last, which leaves room for the ends of windows. */
    private static final long LAST_NS =
            TimeUnit.SECONDS.toNanos(Instant.parse("2261-01-01T00:00:00Z").getEpochSecond());

    private static final EventTimeShifter.Place NO_PLACE = new EventTimeShifter.Place(Long.MIN_VALUE, 0, 0, false);

    private final Track[] tracks;
    private final UnsafeBuffer bytes = new UnsafeBuffer(new byte[0]);
    private int lengthBytes;
    private long rows;
    private long badRows;
    private @Nullable String firstBad;
    private boolean whole = true;
    private long firstNs = Long.MAX_VALUE;
    private long lastNs = Long.MIN_VALUE;
    private long lapNs;
    private long laps = Long.MAX_VALUE;
    private long lap;
    private int at;

    /** One of the query's streams; with no time, its rows take that of their arrival. */
    public record Stream(
            String name, Source source, @Nullable EventTimeReader time) {}

    private RecordedRows(List<Stream> streams, int maxRowBytes) {
        this.tracks =
                streams.stream().map(stream -> new Track(stream, maxRowBytes)).toArray(Track[]::new);
    }

    /** Reads until the streams end or the rows fill this much memory. It keeps one row at least. */
    public static RecordedRows record(List<Stream> streams, int maxBytes, int maxRowBytes) throws IOException {
        RecordedRows tape = new RecordedRows(streams, maxRowBytes);
        tape.fill(maxBytes);
        for (Track track : tape.tracks) {
            if (track.rows == 0) {
                throw new IOException("'" + track.stream.name() + "' has no row to send"
                        + (!tape.whole
                                ? " among the first " + tape.rows + " of all inputs: raise --memory"
                                : tape.firstBad == null
                                        ? ": give it a file with rows"
                                        : ". The first bad one: " + tape.firstBad));
            }
        }
        tape.measureLap();
        return tape;
    }

    public long rows() {
        return rows;
    }

    public int lengthBytes() {
        return lengthBytes;
    }

    /** Whether it holds every good row of the streams. */
    public boolean isWhole() {
        return whole;
    }

    /** The rows that were left out, since they could not be read or had no time. */
    public long badRows() {
        return badRows;
    }

    public Optional<String> firstBad() {
        return Optional.ofNullable(firstBad);
    }

    /** How much later each lap is than the last; 0 with no event time. */
    public long lapNs() {
        return lapNs;
    }

    /** How many rows it can play before event time runs out. */
    public long playableRows() {
        return laps > Long.MAX_VALUE / rows ? Long.MAX_VALUE : laps * rows;
    }

    int meanRowBytes() {
        return (int) (lengthBytes / rows) - HEADER_BYTES;
    }

    List<Stream> streams() {
        return Arrays.stream(tracks).map(track -> track.stream).toList();
    }

    /** The stream of the row that {@link #play} gives next. */
    int nextStream() {
        return bytes.getShort(at + STREAM_AT);
    }

    /** Copies the next row. */
    void play(FlatRow copy) {
        Track track = tracks[nextStream()];
        int length = bytes.getInt(at);
        track.view.wrapArray(bytes, at + HEADER_BYTES, length);
        copy.load(track.view);
        if (lap > 0 && track.shift != null) {
            track.shift.apply(
                    track.view,
                    copy,
                    bytes.getLong(at + TIME_AT),
                    bytes.getInt(at + FROM_AT),
                    bytes.getInt(at + TO_AT),
                    bytes.getShort(at + IS_NUMBER_AT) != 0);
        }
        at += sizeBytes(length);
        if (at == lengthBytes) {
            beginLap(lap + 1);
        }
    }

    void rewind() {
        beginLap(0);
    }

    private void beginLap(long number) {
        at = 0;
        lap = number;
        for (Track track : tracks) {
            if (track.shift != null) {
                track.shift.shiftBy(number * lapNs);
            }
        }
    }

    private void fill(int maxBytes) throws IOException {
        List<Track> open = new ArrayList<>();
        for (Track track : tracks) {
            if (advance(track)) {
                open.add(track);
            }
        }
        while (!open.isEmpty()) {
            Track earliest = open.get(0);
            for (Track other : open) {
                earliest = other.place.timeNs() < earliest.place.timeNs() ? other : earliest;
            }
            if (rows > 0 && (long) lengthBytes + sizeBytes(earliest.row.length()) > maxBytes) {
                whole = false;
                return;
            }
            append(earliest, maxBytes);
            if (!advance(earliest)) {
                open.remove(earliest);
            }
        }
    }

    private boolean advance(Track track) throws IOException {
        Source source = track.stream.source();
        while (true) {
            boolean read = false;
            try {
                read = source.next(track.row.clear());
                track.place = read && track.shift != null ? track.shift.find(track.row) : NO_PLACE;
                return read;
            } catch (BadRowException bad) {
                if (badRows++ == 0) {
                    firstBad = (read ? source.describe(source.position()) + ": " : "") + bad.getMessage();
                }
            }
        }
    }

    private void append(Track track, int maxBytes) {
        int end = lengthBytes + sizeBytes(track.row.length());
        if (end > bytes.capacity()) {
            bytes.wrap(Arrays.copyOf(bytes.byteArray(), (int) Math.max(end, Math.min(maxBytes, 2L * end))));
        }
        EventTimeShifter.Place place = track.place;
        bytes.putInt(lengthBytes, track.row.length());
        bytes.putShort(lengthBytes + STREAM_AT, (short) Arrays.asList(tracks).indexOf(track));
        bytes.putShort(lengthBytes + IS_NUMBER_AT, (short) (place.isNumber() ? 1 : 0));
        bytes.putLong(lengthBytes + TIME_AT, place.timeNs());
        bytes.putInt(lengthBytes + FROM_AT, place.from());
        bytes.putInt(lengthBytes + TO_AT, place.to());
        track.row.storeInArray(bytes, lengthBytes + HEADER_BYTES);
        lengthBytes = end;
        rows++;
        track.rows++;
        if (track.shift != null) {
            firstNs = Math.min(firstNs, place.timeNs());
            lastNs = Math.max(lastNs, place.timeNs());
        }
    }

    /** A lap's first row follows the last of the lap before by the mean gap between rows, rounded up to a precision that all can hold. */
    private void measureLap() {
        if (lastNs < firstNs) {
            return;
        }
        long stepNs = 1;
        for (Track track : tracks) {
            stepNs = track.shift == null ? stepNs : Math.max(stepNs, track.shift.stepNs());
        }
        try {
            long spanNs = Math.subtractExact(lastNs, firstNs);
            long gapNs = spanNs == 0 ? TimeUnit.SECONDS.toNanos(1) : Math.max(1, spanNs / (rows - 1));
            lapNs = Math.multiplyExact((Math.addExact(spanNs, gapNs) - 1) / stepNs + 1, stepNs);
            laps = 1 + Math.max(0, LAST_NS - Math.max(0, lastNs)) / lapNs;
        } catch (ArithmeticException centuries) {
            laps = 1;
        }
    }

    private static int sizeBytes(int rowLength) {
        return HEADER_BYTES + BitUtil.align(rowLength, Long.BYTES);
    }

    private static final class Track {
        final Stream stream;
        final FlatRow row;
        final FlatRow view;
        final @Nullable EventTimeShifter shift;
        EventTimeShifter.Place place = NO_PLACE;
        long rows;

        Track(Stream stream, int maxRowBytes) {
            EventTimeReader time = stream.time();
            this.stream = stream;
            this.row = FlatRow.allocate(stream.source().schema(), maxRowBytes);
            this.view = FlatRow.view(stream.source().schema());
            this.shift = time == null ? null : new EventTimeShifter(time);
        }
    }
}
