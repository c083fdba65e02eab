package io.millrace.engine.internal.job;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.durable.JobJournal;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.sequence.RestoringJournal;

/** The way to a job's journal. It names no class of the optional journal module before it has found that to be there. */
public final class Journals {
    private Journals() {}

    public static void requireModule() {
        try {
            Class.forName("io.millrace.journal.internal.JournalFolder", false, Journals.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new JournalException("a journal needs a further dependency: add io.millrace:millrace-journal", e);
        }
    }

    static RestoringJournal open(Plan plan) {
        requireModule();
        return JobJournal.open(plan);
    }
}
