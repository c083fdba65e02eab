package io.millrace.engine.internal.job;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.context.JournalAccess;
import io.millrace.engine.internal.durable.JobJournal;
import io.millrace.engine.internal.plan.Plan;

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

    static JournalAccess open(Plan plan) {
        if (plan.settings().journal() == null) {
            return new JournalAccess.None(plan.name());
        }
        requireModule();
        return JobJournal.open(plan);
    }
}
