package io.millrace.pipelines.internal.endpoint;

import io.millrace.engine.Pipeline;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.pipelines.internal.assembly.Blueprint;
import io.millrace.query.internal.script.QueryTuning;

/** Makes a flow's pipeline again from what its journal says. */
public final class RecordedFlows {
    private RecordedFlows() {}

    public static boolean isOne(PipelineDescription recorded) {
        return recorded.queries().size() == 1 && Blueprint.is(recorded.queries().get(0));
    }

    /** Adds it to an empty pipeline, and gives that one's graph. */
    public static Graph rebuild(JournalReader journal, PipelineDescription recorded, Pipeline pipeline) {
        return Blueprint.rebuild(recorded, QueryTuning.asRecorded(journal, recorded), pipeline);
    }
}
