package io.millrace.bench.own;

import io.millrace.bench.contest.Cores;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.ringbuffer.WaitStrategy;
import java.nio.file.Path;

/** How a job is run. */
public enum RunMode {
    INLINE("inline", false, false),
    INLINE_LOCKING("inline, any thread", false, false),
    INLINE_WARMED("inline, after warmUp", false, false),
    INLINE_JOURNALED("inline, journaled", false, true),
    STAGED("staged", true, false),
    STAGED_BATCHES("staged, batches of 64", true, false),
    STAGED_JOURNALED("staged, journaled", true, true);

    static final int BATCH_ROWS = 64;

    private final String label;
    private final boolean staged;
    private final boolean journaled;

    RunMode(String label, boolean staged, boolean journaled) {
        this.label = label;
        this.staged = staged;
        this.journaled = journaled;
    }

    public boolean isStaged() {
        return staged;
    }

    public JobOptions options(Path folder) {
        JobOptions options = staged
                ? JobOptions.staged()
                        .singleProducer()
                        .waitStrategy(WaitStrategy.SPINNING)
                        .pinnedTo(Cores.reader())
                : this == INLINE || this == INLINE_WARMED ? JobOptions.inline().singleThreaded() : JobOptions.inline();
        return journaled ? options.journal(JournalOptions.in(folder).retainBytes(1L << 30)) : options;
    }

    @Override
    public String toString() {
        return label;
    }
}
