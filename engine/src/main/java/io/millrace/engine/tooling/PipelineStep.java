package io.millrace.engine.tooling;

/** One step of a {@link PipelineGraph}: an input, an operator or a sink. Only Millrace implements this interface. */
public interface PipelineStep {
    /** Its name in metrics, errors and journals. */
    String name();
}
