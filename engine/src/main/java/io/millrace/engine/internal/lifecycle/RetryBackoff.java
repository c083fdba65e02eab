package io.millrace.engine.internal.lifecycle;

import io.millrace.engine.UnavailableException;
import io.millrace.engine.internal.metrics.OutageCounters;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Durations;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.function.BooleanSupplier;

/** Paces one step's attempts to reach a server that is unavailable, and gives up in the end. One thread owns it. */
public final class RetryBackoff {
    private static final System.Logger LOG = System.getLogger("io.millrace.engine");
    private static final long FIRST_WAIT_NS = 100_000_000;
    private static final long LONGEST_WAIT_NS = 5_000_000_000L;

    private final String step;
    private final OutageCounters outage;
    private final JobClock clock;
    private final Duration limit;
    private long waitNs = FIRST_WAIT_NS;

    public RetryBackoff(String step, OutageCounters outage, JobClock clock, Duration limit) {
        this.step = step;
        this.outage = outage;
        this.clock = clock;
        this.limit = limit;
    }

    public long nowNs() {
        return clock.peekNs();
    }

    public boolean isRetrying() {
        return outage.isOn();
    }

    /** Counts an attempt that began at this time and failed, and waits for the next. It throws where there is to be none. */
    public void backOff(UnavailableException cause, long beganNs, BooleanSupplier stopped) throws IOException {
        boolean isFirst = !outage.isOn();
        outage.failed(beganNs, String.valueOf(cause.getMessage()));
        if (outage.length(nowNs()).compareTo(limit) >= 0) {
            throw new DiagnosedIOException(
                    Diagnostic.of(
                            Diagnostic.Code.IO,
                            cause.getMessage() + ". It has been unavailable for " + formattedLength(),
                            Remedy.of("start the job again once it is back"),
                            JobRemedies.RETRY_FOR.advise("wait longer with")),
                    cause);
        }
        if (isFirst) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "'" + step + "' tries again for up to " + Durations.spell(limit) + ": " + cause.getMessage());
        }
        long untilNs = nowNs() + waitNs;
        for (long leftNs = waitNs; leftNs > 0 && !stopped.getAsBoolean(); leftNs = untilNs - nowNs()) {
            clock.park(Math.min(leftNs, FIRST_WAIT_NS));
        }
        if (stopped.getAsBoolean()) {
            throw new IOException(cause.getMessage(), cause);
        }
        waitNs = Math.min(2 * waitNs, LONGEST_WAIT_NS);
    }

    public void succeeded() {
        if (outage.isOn()) {
            LOG.log(System.Logger.Level.WARNING, "'" + step + "' goes on, after " + formattedLength() + " of retries");
            outage.end();
            waitNs = FIRST_WAIT_NS;
        }
    }

    private String formattedLength() {
        return Durations.spell(outage.length(nowNs()).truncatedTo(ChronoUnit.MILLIS));
    }
}
