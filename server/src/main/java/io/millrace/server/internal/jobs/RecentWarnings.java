package io.millrace.server.internal.jobs;

import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.api.JobDetail;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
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

    private record Warning(long timeMs, String message) {}

    private final Deque<Warning> latest = new ArrayDeque<>();
    private final Consumer<String> log;

    RecentWarnings(Consumer<String> log) {
        this.log = log;
    }

    /** From now on it gets what this thread logs, and those that it starts. */
    void adoptThread() {
        OF_THREAD.set(this);
    }

    static void releaseThread() {
        OF_THREAD.remove();
    }

    synchronized void add(String message) {
        String warning = UsageException.withoutSecrets(message);
        log.accept("warning: " + warning);
        keep(System.currentTimeMillis(), warning);
    }

    /** For what has been logged already. */
    synchronized void keep(long timeMs, String message) {
        latest.addLast(new Warning(timeMs, message));
        if (latest.size() > KEPT) {
            latest.removeFirst();
        }
    }

    synchronized void addTo(JobDetail.Builder detail) {
        latest.stream()
                .sorted(Comparator.comparingLong(Warning::timeMs))
                .forEach(warning -> detail.addWarnings(warning.message).addWarningTimesMs(warning.timeMs));
    }
}
