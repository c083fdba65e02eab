package io.millrace.engine.internal.source;

import io.millrace.engine.Source;
import io.millrace.engine.internal.time.Arrival;
import io.millrace.engine.internal.time.DisorderBound;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.internal.time.TimeReader;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.internal.Operator;
import io.millrace.row.BadRowException;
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

    private final Queue<Read> reads = new ArrayDeque<>();
    private final InputWatermark watermark;
    private long position;

    /** What one read gave: a row, a problem, or with neither the file's end. */
    private record Read(
            long position, @Nullable FlatRow row, @Nullable Throwable problem) {}

    /** The sample is judged as the job will judge it, so that the rows behind an early one don't pass for disorder. */
    DisorderSample(Source file, TimeSpec spec, FlatRow scratch) {
        this.watermark = InputWatermark.of(spec, DisorderBound.unstated(0));
        TimeReader time = TimeReader.of(file.schema(), spec);
        Arrival unnumbered = new Unnumbered();
        long bytes = 0;
        boolean goesOn = true;
        while (goesOn && reads.size() < MAX_RECORDS && bytes < MAX_BYTES) {
            Read read = read(file, scratch);
            reads.add(read);
            goesOn = read.row != null || read.problem instanceof BadRowException;
            bytes += read.problem instanceof BadRowException bad ? bad.rowText().length() : scratch.length();
            try {
                if (read.row != null) {
                    watermark.onRow(time.read(read.row), unnumbered);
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
    boolean next(FlatRow row) {
        Read read = reads.remove();
        position = read.position;
        if (read.problem != null) {
            LangUtil.rethrowUnchecked(read.problem);
        }
        if (read.row != null) {
            row.load(read.row);
        }
        return read.row != null;
    }

    long position() {
        return position;
    }

    private static Read read(Source file, FlatRow scratch) {
        try {
            boolean hasRow = file.next(scratch.clear());
            return new Read(file.position(), hasRow ? scratch.copy() : null, null);
        } catch (IOException | RuntimeException problem) {
            return new Read(file.position(), null, problem);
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
