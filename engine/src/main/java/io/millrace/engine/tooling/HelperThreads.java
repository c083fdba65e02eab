package io.millrace.engine.tooling;

import io.millrace.engine.internal.lifecycle.JobThreads;

/** Makes threads for work beside jobs. */
public final class HelperThreads {
    private HelperThreads() {}

    /** An unstarted daemon that runs wherever the process may, even if a job's pinned thread starts it. */
    public static Thread create(String name, Runnable work) {
        return JobThreads.helper(name, work);
    }
}
