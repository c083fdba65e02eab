package io.millrace.engine;

import io.millrace.engine.internal.plan.JobSettings;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.RingSettings;
import io.millrace.engine.tooling.StateBudget;
import io.millrace.ringbuffer.BackPressure;
import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.row.diagnostic.Wording;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** How a {@link Pipeline} runs. No option changes a result, short of shedding rows or reaching a limit. Immutable. */
public final class JobOptions {
    private final JobSettings settings;

    private JobOptions(JobSettings settings) {
        this.settings = settings;
    }

    /** The thread that publishes a row runs the whole pipeline for it. Several threads take a lock, one at a time. */
    public static JobOptions inline() {
        return new JobOptions(JobSettings.defaults(false));
    }

    /** Rows pass through a ring to the job's own threads. */
    public static JobOptions staged() {
        return new JobOptions(JobSettings.defaults(true));
    }

    /** Pins the stages' threads to these CPUs, in the order that {@link Pipeline#explain} shows. Further stages run unpinned. */
    public JobOptions pinnedTo(int... cpus) {
        return new JobOptions(settings.withRings(
                "pinnedTo", rings -> rings.withCpus(Arrays.stream(cpus).boxed().toList())));
    }

    /** Sets how stages wait for rows. The default, {@link WaitStrategy#BLOCKING}, uses no CPU while idle. */
    public JobOptions waitStrategy(WaitStrategy strategy) {
        return new JobOptions(settings.withRings("waitStrategy", rings -> rings.withWaitStrategy(strategy)));
    }

    /** Sets what {@link Publisher#publish()} does at a full ring. By default it blocks. */
    public JobOptions backPressure(BackPressure backPressure) {
        return new JobOptions(settings.withRings("backPressure", rings -> rings.withBackPressure(backPressure)));
    }

    /** Sets each ring's slots, a power of two up to 4,194,304. A small row takes one slot. The default is 16,384. */
    public JobOptions ringSlots(int slots) {
        return new JobOptions(settings.withRings("ringSlots", rings -> rings.withSlots(slots)));
    }

    /** Promises that only one thread ever publishes, which makes the ring faster. A second thread is refused. */
    public JobOptions singleProducer() {
        return new JobOptions(settings.withRings("singleProducer", RingSettings::withSingleProducer));
    }

    /**
     * Promises that one thread has an inline job to itself, so that a publish takes no lock. It is the first thread to publish; while that
     * lives, another that publishes, polls, reads state or closes the job is refused. Any thread may still read the metrics. The job can have
     * no journal and no source, since those have threads of their own.
     */
    public JobOptions singleThreaded() {
        return new JobOptions(settings.withSingleThread());
    }

    /** Limits the job's off-heap state; needing more fails the job. The default is 2 GiB, taken as it is needed. */
    public JobOptions stateLimitBytes(long bytes) {
        return new JobOptions(settings.withStateLimitBytes(bytes));
    }

    /** Has the job ask a budget, which other jobs share, before its state grows. Its own limit still holds. */
    public JobOptions stateBudget(StateBudget budget) {
        return new JobOptions(settings.withStateBudget(budget));
    }

    /** Limits a row's size, to at most 64 MiB. The default is 1 MiB. */
    public JobOptions maxRowBytes(int bytes) {
        return new JobOptions(settings.withMaxRowBytes(bytes));
    }

    /** Limits how long {@link Job#close} waits for the job to drain. The default is 30 seconds. */
    public JobOptions closeTimeout(Duration timeout) {
        return new JobOptions(settings.withCloseTimeout(timeout));
    }

    /** Sets how the reason of a record that a source can't read names the settings that would fix it. The default is {@link Wording#JAVA}. */
    public JobOptions wording(Wording wording) {
        return new JobOptions(settings.withWording(wording));
    }

    /** Limits how long an input or a sink tries to reach a server that is {@linkplain UnavailableException unavailable}; then the job fails. The default is 5 minutes. */
    public JobOptions retryFor(Duration limit) {
        return new JobOptions(settings.withRetryFor(limit));
    }

    /** Shows the job's metrics in the platform's MBean server while it runs, under {@code io.millrace:job=NAME}. */
    public JobOptions jmx() {
        return new JobOptions(settings.withJmx());
    }

    /** Journals the job in this folder, with the default {@link JournalOptions}. */
    public JobOptions journal(Path folder) {
        return journal(JournalOptions.in(folder));
    }

    /** Journals the job, and first recovers whatever the journal holds. */
    public JobOptions journal(JournalOptions journal) {
        return new JobOptions(settings.withJournal(journal.settings()));
    }

    /** The folder of the job's journal, if it has one. */
    public Optional<Path> journalFolder() {
        return Optional.ofNullable(settings.journal()).map(JournalSettings::folder);
    }

    /** The most off-heap state that the job may hold. */
    public long stateLimitBytes() {
        return settings.stateLimitBytes();
    }

    /** The size of the largest row that the job takes. */
    public int maxRowBytes() {
        return settings.maxRowBytes();
    }

    JobSettings settings() {
        return settings;
    }
}
