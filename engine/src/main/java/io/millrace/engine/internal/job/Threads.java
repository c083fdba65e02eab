package io.millrace.engine.internal.job;

import io.millrace.ringbuffer.internal.Cpus;

/** Makes a job's threads. They are daemons, so that a stuck sink can't keep the host's JVM alive. */
final class Threads {
    private Threads() {}

    /** A thread that runs wherever the process may, even if a pinned thread starts it. */
    static Thread helper(String name, Runnable work) {
        Thread thread = new Thread(
                () -> {
                    Cpus.unpinCurrentThread();
                    work.run();
                },
                name);
        thread.setDaemon(true);
        return thread;
    }
}
