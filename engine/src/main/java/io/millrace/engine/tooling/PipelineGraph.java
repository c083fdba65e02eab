package io.millrace.engine.tooling;

import java.util.List;

/** The steps of a {@code Pipeline}. The thread that builds the pipeline owns it. Only Millrace implements this interface. */
public interface PipelineGraph {
    /** Every step, each after those that it reads. */
    List<? extends PipelineStep> steps();
}
