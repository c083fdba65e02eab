package io.millrace.server.internal.jobs;

import io.millrace.pipelines.internal.UsageException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** A job's latest warnings. The engine logs them with no job's name, so each is put down to the job whose thread started the one that logs it. */
final class RecentWarnings {
    private static final int KEPT = 20;
    private static final InheritableThreadLocal<RecentWarnings> OF_THREAD = new InheritableThreadLocal<>();

    /** Held, since the JDK drops a logger, with its handlers, that no one holds. */
    private static final Logger ENGINE = Logger.getLogger("io.millrace");

    static {
        ENGINE.setUseParentHandlers(false);
        ENGINE.addHandler(new Handler() {
            @Override
            public void publish(LogRecord logged) {
                RecentWarnings own = OF_THREAD.get();
                if (own == null || logged.getLevel().intValue() < Level.WARNING.intValue()) {
                    ENGINE.getParent().log(logged);
                } else {
                    own.add(logged.getMessage());
                }
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        });
    }

    private final Deque<String> latest = new ArrayDeque<>();
    private final Consumer<String> log;

    RecentWarnings(Consumer<String> log) {
        this.log = log;
    }

    /** From now on it gets what this thread logs, and those that it starts. */
    void adoptThread() {
        OF_THREAD.set(this);
    }

    synchronized void add(String message) {
        String warning = UsageException.withoutSecrets(message);
        log.accept("warning: " + warning);
        latest.addLast(warning);
        if (latest.size() > KEPT) {
            latest.removeFirst();
        }
    }

    synchronized List<String> latest() {
        return List.copyOf(latest);
    }
}
