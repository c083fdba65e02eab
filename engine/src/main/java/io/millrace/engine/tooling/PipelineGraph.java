package io.millrace.engine.tooling;

import java.util.List;
import java.util.function.Supplier;

/** The steps of a {@code Pipeline}. The thread that builds the pipeline owns it. Only Millrace implements this interface. */
public interface PipelineGraph {
    /** Hears, on the job's thread, when the steps that are fused with an input have finished with its rows and watermarks. */
    interface Probe {
        /** A row is done. */
        void onRow();

        /** A watermark is done. The silence is above 0 if the clock moved it, because the input was idle. */
        void onWatermark(long silenceNs);
    }

    /** Every step, each after those that it reads. */
    List<? extends PipelineStep> steps();

    /** The files that its results depend on, beside its inputs. */
    List<ReferenceFile> referenceFiles();

    /** Gives a step a sink that discards its rows, so that a pipeline which ends there can run. */
    void discardRowsOf(PipelineStep step);

    /** Adds a probe after all present readers of an input. Each job takes one from the supplier. */
    void addProbe(PipelineStep input, Supplier<Probe> probes);
}
