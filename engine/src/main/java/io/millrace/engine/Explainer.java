package io.millrace.engine;

import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.replay.JournalExplainer;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.job.Journals;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.tooling.StateBudget;
import io.millrace.row.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells why a journaled pipeline did what it did with a row. It is a {@link Replay} on the calling thread: it only reads the folder, even while
 * the job runs, and {@code recorded} gives the pipelines of the journal's versions. Each question throws {@link JournalException} if there is no
 * such row, if it is no longer kept, or if no pipeline fits. Immutable.
 */
public final class Explainer {
    /** How many rows are listed behind a value, unless {@link #listing} says otherwise. */
    public static final int DEFAULT_ROWS = 20;

    /** The most that {@link #listing} takes. */
    public static final int MAX_ROWS = 100_000;

    private final Path folder;
    private final int rows;
    private final StateBudget budget;
    private final Replay.Progress progress;

    private Explainer(Path folder, int rows, StateBudget budget, Replay.Progress progress) {
        this.folder = folder;
        this.rows = rows;
        this.budget = budget;
        this.progress = progress;
    }

    /** For this journal. It reads nothing yet. */
    public static Explainer of(Path folder) {
        Journals.requireModule();
        return new Explainer(
                Objects.requireNonNull(folder, "folder"), DEFAULT_ROWS, StateBudget.UNLIMITED, (sequence, last) -> {});
    }

    /** Lists up to this many rows behind each value. */
    public Explainer listing(int mostRows) {
        if (mostRows < 0 || mostRows > MAX_ROWS) {
            throw new IllegalArgumentException("the number of rows to list is " + mostRows + ": give 0 to " + MAX_ROWS);
        }
        return new Explainer(folder, mostRows, budget, progress);
    }

    /** Bounds the direct memory for its copy of the job's state. */
    public Explainer stateBudget(StateBudget memory) {
        return new Explainer(folder, rows, Objects.requireNonNull(memory, "memory"), progress);
    }

    /** Reports progress, which starts again for each pass over the journal. What the listener throws ends the question. */
    public Explainer onProgress(Replay.Progress listener) {
        return new Explainer(folder, rows, budget, Objects.requireNonNull(listener, "listener"));
    }

    /** Explains the row of a sequence, such as {@link Publisher#checkedSequence} gives. An entry that is no row stands for the one waiting row that it released. */
    public Explanation row(long sequence, Pipeline... recorded) {
        return JournalErrors.wording(() -> open(recorded).row(sequence));
    }

    /** Explains the row of the latest check that had this id. */
    public Explanation request(String id, Pipeline... recorded) {
        return JournalErrors.wording(() -> open(recorded)
                .request(
                        id,
                        () -> Arrays.stream(recorded)
                                .flatMap(pipeline -> ((Graph) pipeline.graph()).maskKey().find().stream())));
    }

    /** Explains the row behind an output, by its {@link Delivery}. The sink may be null where no other gave that id at that sequence. */
    public Explanation output(@Nullable String sink, long sequence, long id, Pipeline... recorded) {
        return JournalErrors.wording(() -> open(recorded).output(sink, sequence, id));
    }

    /** Explains the row behind one that a step gave at an entry: the first of those that {@code isWanted} takes, after {@code skipped} such rows. */
    public Explanation result(String step, long sequence, Predicate<Row> isWanted, int skipped, Pipeline... recorded) {
        return JournalErrors.wording(() -> open(recorded).result(step, sequence, isWanted, skipped));
    }

    private JournalExplainer open(Pipeline[] recorded) throws IOException {
        List<Plan> plans = Arrays.stream(recorded)
                .map(pipeline -> pipeline.plan(JobOptions.inline()))
                .toList();
        return JournalExplainer.open(folder, plans, rows, budget, progress);
    }
}
