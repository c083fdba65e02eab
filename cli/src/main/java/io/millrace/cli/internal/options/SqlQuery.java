package io.millrace.cli.internal.options;

import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.host.ParsedPipeline;
import io.millrace.pipelines.internal.host.PlainQueryCompiler;
import io.millrace.query.internal.plan.ScriptPlanner;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.QueryTuning;
import java.util.List;
import java.util.Map;

/** A query whose text has been parsed without an error. Immutable. */
public record SqlQuery(SourcedText text) {
    public static SqlQuery parse(String sql) {
        SourcedText text = SourcedText.whole(sql);
        ParsedPipeline.placing(text::script);
        return new SqlQuery(text);
    }

    public List<InputDeclaration> inputs() {
        return text.script().reads();
    }

    /** The input of the first FROM. */
    public String first() {
        return inputs().get(0).name();
    }

    /** A name for the results' sink that none of the inputs has. */
    public String sinkName(String wanted) {
        return PlainQueryCompiler.sinkName(
                wanted, inputs().stream().map(InputDeclaration::name).toList());
    }

    /** Adds its inputs and steps to a pipeline that a journal feeds. */
    public RowStream addTo(Pipeline pipeline, QueryTuning tuning, Map<InputDeclaration, InputBinding> inputs) {
        return ParsedPipeline.placing(
                () -> text.asSql(unused -> ScriptPlanner.plan(text.script(), tuning, pipeline, inputs)));
    }

    /** The same, for any number of outputs. It gives their streams in order. */
    public List<RowStream> addAllTo(Pipeline pipeline, QueryTuning tuning, Map<InputDeclaration, InputBinding> inputs) {
        return ParsedPipeline.placing(() ->
                List.copyOf(text.asSql(unused -> ScriptPlanner.planAll(text.script(), tuning, pipeline, inputs))
                        .values()));
    }
}
