package io.millrace.engine.internal.sequence;

import io.millrace.engine.internal.context.JournalAccess;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
import java.util.function.Consumer;

/** A job's journal, as the thread that builds the job sees it. */
public interface RestoringJournal extends JournalAccess {

    /** The way to a job's sequencer, for any thread. */
    interface Requests {
        /** Runs a request between two entries, after the rows that have been published. A job that is stopping may never run it. */
        void ask(Consumer<Sequencer> request);

        /** The same for a request that holds the rows up. An inline job leaves it to a caller, if one comes soon. */
        default void askBetweenCalls(Consumer<Sequencer> request) {
            ask(request);
        }

        /** Makes the first stage look for requests. */
        default void wake() {}
    }

    /** Makes the built job what the last checkpoint says, takes its sources to where they stood, and opens the log. */
    void restore(StageRunner runner, Requests requests);

    /**
     * Begins an update of the running job, or throws what a start of that plan would.
     *
     * @param check throws once the update is called off
     */
    Handover handOver(Plan next, Runnable check) throws InterruptedException;
}
