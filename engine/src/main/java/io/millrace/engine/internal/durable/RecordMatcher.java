package io.millrace.engine.internal.durable;

import io.millrace.engine.Source;
import io.millrace.engine.internal.adapt.RotatingSource;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.mask.SourceRows;
import io.millrace.row.BadRowException;
import io.millrace.row.diagnostic.Wording;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;

/** Reads a source, and compares its records with those that a {@link ReadMark} stands for. */
final class RecordMatcher implements RotatingSource.ReadPart {
    private final InputFeed feed;
    private final ReadMark mark;
    private final SourceRows rows;
    private long records;
    private long digest;
    private long recordDigest;

    RecordMatcher(InputFeed feed, ReadMark mark, int maxRowBytes) {
        this.feed = feed;
        this.mark = mark;
        this.rows = new SourceRows(feed.input, maxRowBytes);
    }

    /** Reads as many records as the mark has, and says how they differ, if they do. */
    Optional<String> difference(Source source) throws IOException {
        begin();
        while (records < mark.records) {
            if (!read(source)) {
                return Optional.of("it has only " + records + " of those " + mark.records + " records");
            }
        }
        return digest == mark.digest
                ? Optional.empty()
                : Optional.of("its first " + records + " records, up to " + source.describe(mark.position)
                        + ", are not what they were");
    }

    /** Whether any record follows, which is then used up. */
    boolean hasMore(Source source) {
        try {
            return read(source);
        } catch (IOException unreadable) {
            return true;
        }
    }

    /**
     * A file is an edit of the part if half of the first records are in their places, or the last ones lie anywhere in it, in a row. Where no record
     * recurred, it is enough that it begins with the first or the last ones, or has any of a small part's.
     */
    @Override
    public RotatingSource.Likeness compare(Source file, boolean isThorough) {
        int firstCount = (int) Math.min(mark.records, ReadMark.SAMPLES);
        int lastCount = (int) Math.max(1, Math.min(mark.records / 2, ReadMark.SAMPLES));
        long[] latest = new long[ReadMark.SAMPLES];
        int inPlace = 0;
        boolean hasSome = false;
        List<Long> known = knownRecords();
        boolean areDistinct = Set.copyOf(known).size() == known.size();
        boolean isSmall = mark.records <= 2 * ReadMark.SAMPLES;
        begin();
        while (records != mark.records || digest != mark.digest) {
            boolean isRuledOut = records >= mark.records || (records == 1 && inPlace == 0 && mark.first[0] != 0);
            if ((isRuledOut && !isThorough) || !readQuietly(file)) {
                return hasSome || 2 * inPlace >= firstCount
                        ? RotatingSource.Likeness.CHANGED
                        : RotatingSource.Likeness.OTHER;
            }
            latest[slotOf(records - 1)] = recordDigest;
            inPlace += records <= firstCount && mark.first[(int) records - 1] == recordDigest ? 1 : 0;
            hasSome = hasSome
                    || endsAsMark(latest, lastCount)
                    || (areDistinct && records < lastCount && (inPlace == records || endsAsMark(latest, (int) records)))
                    || (isSmall && records <= 4 * ReadMark.SAMPLES && Collections.frequency(known, recordDigest) == 1);
        }
        return RotatingSource.Likeness.SAME;
    }

    /** The digests of the part's first and last records, each record once. */
    private List<Long> knownRecords() {
        long firstCount = Math.min(mark.records, ReadMark.SAMPLES);
        return LongStream.concat(
                        Arrays.stream(mark.first).limit(firstCount),
                        LongStream.range(Math.max(firstCount, mark.records - ReadMark.SAMPLES), mark.records)
                                .map(number -> mark.last[slotOf(number)]))
                .boxed()
                .toList();
    }

    private boolean endsAsMark(long[] latest, int count) {
        for (int back = 1; back <= count; back++) {
            if (back > records || latest[slotOf(records - back)] != mark.last[slotOf(mark.records - back)]) {
                return false;
            }
        }
        return true;
    }

    private static int slotOf(long number) {
        return Math.floorMod(number, ReadMark.SAMPLES);
    }

    private void begin() {
        records = 0;
        digest = 0;
    }

    /** A file that can't be read any further, for now or at all, has no more to compare. */
    private boolean readQuietly(Source source) {
        try {
            return read(source);
        } catch (IOException ended) {
            return false;
        }
    }

    private boolean read(Source source) throws IOException {
        try {
            return rows.next(source) && count(EntryKind.ROW, rows.row());
        } catch (BadRowException unreadable) {
            return count(EntryKind.UNREADABLE, JobFailures.unreadableRow(unreadable, Wording.JAVA));
        }
    }

    private boolean count(int kind, FlatRow record) {
        records++;
        digest = feed.digestOf(digest, kind, record);
        recordDigest = feed.rotating == null ? 0 : feed.digestOf(0, kind, record);
        return true;
    }
}
