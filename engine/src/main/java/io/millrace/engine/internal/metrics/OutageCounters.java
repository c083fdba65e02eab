package io.millrace.engine.internal.metrics;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** The live figures of one step's failed attempts to reach its server. One thread sets them, and any may read. */
public final class OutageCounters {
    private static final long NONE = Long.MIN_VALUE;

    private final AtomicLong failures = new AtomicLong();
    private volatile long sinceNs = NONE;
    private volatile String cause = "";

    public boolean isOn() {
        return sinceNs != NONE;
    }

    /** Counts a failed attempt, which began at this time. */
    public void failed(long beganNs, String why) {
        cause = why;
        if (!isOn()) {
            sinceNs = beganNs;
        }
        failures.incrementAndGet();
    }

    public void end() {
        sinceNs = NONE;
    }

    Optional<String> cause() {
        return isOn() ? Optional.of(cause) : Optional.empty();
    }

    long failures() {
        return failures.get();
    }

    /** How long the current outage has lasted; zero while there is none. */
    public Duration length(long nowNs) {
        long since = sinceNs;
        return since == NONE ? Duration.ZERO : Duration.ofNanos(Math.max(1, nowNs - since));
    }
}
