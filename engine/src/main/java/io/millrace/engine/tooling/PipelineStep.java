package io.millrace.engine.tooling;

import io.millrace.engine.Source;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** One step of a {@link PipelineGraph}, whose thread owns it. Only Millrace implements this interface. */
public interface PipelineStep {
    /** What a step is in its graph. */
    enum Role {
        /** Rows enter here. */
        INPUT,
        /** An operator that keeps state for each key. */
        KEYED_OPERATOR,
        /** Any other operator. */
        OPERATOR,
        /** A union, or the place where late or bad rows come back out. */
        JUNCTION,
        /** A sink or a reply. */
        SINK
    }

    /** Turns a step's watchers on and off. Any thread may use it while the job runs. */
    interface Switch {
        /** Rows that workers have sent to be merged still come after it is turned off. */
        void setOn(boolean on);
    }

    /** Its name in metrics, errors and journals, which {@link StepId} takes apart. */
    String name();

    /** What it is. */
    Role role();

    /** What it does, in a few words. */
    String detail();

    /** The schema of the rows that it gives or, for a sink, takes. */
    Schema schema();

    /** The steps whose rows this one reads. */
    List<? extends PipelineStep> upstream();

    /** Null unless it is an input that is read from a source. */
    default @Nullable Source source() {
        return null;
    }

    /** A new reader of its rows' times, if it is an input that has event time. */
    default Optional<EventTimeReader> eventTime() {
        return Optional.empty();
    }

    /** Whether it is an input whose event time is computed, and so lies in no field for {@link #eventTime} to read. */
    default boolean computesTime() {
        return false;
    }

    /**
     * Has jobs that start from now on show a watcher every row that this step gives, which is valid until the call returns, and the sequence of the entry at hand. A watcher is no
     * step, and no part of a plan or a journal. One thread of a job calls it: for a step on parallel workers, the one that merges them. Recovery
     * shows its rows; a replay, a rebuild and a warm-up don't. The result switches all of the step's watchers, until another is added.
     */
    Switch watch(ObjLongConsumer<Row> watcher);
}
