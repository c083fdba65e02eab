package io.millrace.engine.internal.source;

import io.millrace.engine.Source;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.mask.SourceRows;
import io.millrace.engine.internal.time.Arrival;
import io.millrace.engine.internal.time.DisorderBound;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.internal.time.RowTime;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.internal.Operator;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/** A file's first records, read ahead to find its disorder, and then given out as the file would have. Its source's thread owns it. */
final class DisorderSample {
    private static final int MAX_RECORDS = 10_000;
    private static final long MAX_BYTES = 16 << 20;
    private static final int NO_ROW = -1;

    private final Queue<Read> reads = new ArrayDeque<>();
    private final EntryBatch rows = new EntryBatch();
    private final FlatRow view;
    private final InputWatermark watermark;
    private long position;

    /** What one read gave: a row at an offset in {@link #rows}, a problem, or with neither the file's end. */
    private record Read(long position, int offset, @Nullable Throwable problem) {
        boolean hasRow() {
            return offset != NO_ROW;
        }
    }

    /** The sample is judged as the job will judge it, so that the rows behind an early one don't pass for disorder. */
    DisorderSample(Source file, Schema schema, TimeSpec spec, SourceRows records) {
        this.watermark = InputWatermark.of(spec, DisorderBound.unstated(0));
        this.view = FlatRow.view(schema);
        RowTime time = RowTime.of(schema, spec);
        Arrival unnumbered = new Unnumbered();
        long bytes = 0;
        boolean goesOn = true;
        while (goesOn && reads.size() < MAX_RECORDS && bytes < MAX_BYTES) {
            Read read = read(file, records);
            reads.add(read);
            goesOn = read.hasRow() || read.problem instanceof BadRowException;
            bytes += read.problem instanceof BadRowException bad
                    ? bad.rowText().length()
                    : records.row().length();
            try {
                if (read.hasRow()) {
                    watermark.onRow(time.read(records.row()), unnumbered);
                }
            } catch (BadRowException noTime) {
                // The job reports it when it reaches that record.
            }
        }
    }

    long worstDisorderNs() {
        return watermark.bound().worstNs();
    }

    boolean isEmpty() {
        return reads.isEmpty();
    }

    /** As {@link Source#next}. */
    boolean next() {
        Read read = reads.remove();
        position = read.position;
        if (read.problem != null) {
            LangUtil.rethrowUnchecked(read.problem);
        }
        if (read.hasRow()) {
            RingEntries.row(rows.buffer(), read.offset, view);
        }
        return read.hasRow();
    }

    long position() {
        return position;
    }

    /** The row that was last given out. */
    FlatRow row() {
        return view;
    }

    private Read read(Source file, SourceRows records) {
        try {
            if (!records.next(file)) {
                return new Read(file.position(), NO_ROW, null);
            }
            int offset = rows.lengthBytes();
            rows.add(EntryKind.ROW, 0, 0, records.row());
            return new Read(file.position(), offset, null);
        } catch (IOException | RuntimeException problem) {
            return new Read(file.position(), NO_ROW, problem);
        }
    }

    private static final class Unnumbered implements Arrival {
        @Override
        public long sequence() {
            return 0;
        }

        @Override
        public long position() {
            return 0;
        }

        @Override
        public long clockNs() {
            return Operator.NO_TIME;
        }

        @Override
        public void onEarly(int rows, long timeNs, long sequence, long position) {}
    }
}
