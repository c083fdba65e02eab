package io.millrace.engine;

/** The ways to run a pipeline, which must all give one output. */
enum Mode {
    INLINE(JobOptions.inline()),
    STAGED(JobOptions.staged()),
    STAGED_TINY_RING(JobOptions.staged().ringSlots(8).singleProducer());

    private final JobOptions options;

    Mode(JobOptions options) {
        this.options = options;
    }

    JobOptions options() {
        return options;
    }
}
