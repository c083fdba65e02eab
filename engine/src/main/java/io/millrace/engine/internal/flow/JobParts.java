package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.state.internal.PagePool;

/**
 * What all the threads of one job share.
 *
 * @param isolated whether it is a test's job, which has no threads and never waits
 */
public record JobParts(
        Plan plan, PagePool pool, JobClock clock, JobCounters counters, Lifecycle lifecycle, boolean isolated) {
    public static JobParts of(Plan plan, JobClock clock, boolean isolated) {
        return new JobParts(
                plan,
                new PagePool(plan.settings().stateLimitBytes()),
                clock,
                new JobCounters(plan),
                new Lifecycle(plan.name()),
                isolated);
    }
}
