package io.millrace.server.internal.jobs;

import io.millrace.engine.tooling.PipelineStep;
import io.millrace.engine.tooling.RecentRows;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.api.TapResponse;
import io.millrace.server.internal.check.RowMessages;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a step's latest rows, either always or only while somebody reads them. A closed one holds no rows, and costs the job one test
 * for each. Any thread may use it.
 */
final class Tap {
    /** Longer than the minute that a browser lets a hidden page wait between calls. */
    private static final Duration IDLE_LIMIT = Duration.ofMinutes(2);

    private static final int MAX_ROWS = 1000;
    private static final int DEFAULT_ROWS = 100;

    private final Schema schema;
    private final PipelineStep.Switch watcher;
    private volatile @Nullable Opening opening;
    private boolean isAlwaysOpen;
    private long lastReadNs;

    /** {@code id} starts its cursors, and tells them from those of another opening or run, whose rows had other numbers. */
    private record Opening(String id, long timeMs, RecentRows rows) {}

    /** It starts closed, and has to be made before the job starts. */
    Tap(PipelineStep step) {
        schema = step.schema();
        watcher = step.watch(this::keep);
        watcher.setOn(false);
    }

    /** Before the job starts, so that it misses no row. */
    synchronized void openForGood() {
        isAlwaysOpen = true;
        open();
    }

    /** Opens it if need be, unless the job has ended and so no row would come. */
    synchronized TapResponse.Builder read(TapRequest request, List<Field> fields, boolean flows, long nowNs) {
        String cursor = request.getCursor();
        if (!cursor.matches("|[0-9a-f]+:\\d{1,18}") || request.getLimit() < 0) {
            throw new UsageException("a tap takes the cursor of an earlier answer, and a limit of up to " + MAX_ROWS);
        }
        lastReadNs = nowNs;
        if (flows) {
            open();
        }
        TapResponse.Builder answer = TapResponse.newBuilder().addAllColumns(RowMessages.columns(fields));
        Opening open = opening;
        if (open == null) {
            return answer.setClosed(true).setCursor("0:0");
        }
        boolean goesOn = cursor.startsWith(open.id);
        long after = cursor.isEmpty() ? -1 : goesOn ? Long.parseLong(cursor.substring(open.id.length())) : 0;
        RecentRows.Page page =
                open.rows.after(after, request.getLimit() == 0 ? DEFAULT_ROWS : Math.min(request.getLimit(), MAX_ROWS));
        if (!isAlwaysOpen) {
            answer.setOpenedMs(open.timeMs).setGap(!cursor.isEmpty() && !goesOn);
        }
        return answer.addAllRows(IntStream.range(0, page.rows().size())
                        .mapToObj(i -> RowMessages.row(page.rows().get(i), fields).toBuilder()
                                .setSequence(page.sequences().get(i))
                                .build())
                        .toList())
                .setCursor(open.id + page.cursor())
                .setSkipped(page.skipped());
    }

    /** Its rows go too, since they would soon not be the latest. */
    synchronized void closeIfIdle(long nowNs) {
        if (!isAlwaysOpen && opening != null && nowNs - lastReadNs >= IDLE_LIMIT.toNanos()) {
            watcher.setOn(false);
            opening = null;
        }
    }

    private void open() {
        if (opening == null) {
            opening = new Opening(
                    Long.toHexString(ThreadLocalRandom.current().nextLong()) + ":",
                    System.currentTimeMillis(),
                    new RecentRows(schema));
            watcher.setOn(true);
        }
    }

    /** The job's thread calls it, and takes no lock. */
    private void keep(Row row, long sequence) {
        Opening open = opening;
        if (open != null) {
            open.rows.accept(row, sequence);
        }
    }
}
