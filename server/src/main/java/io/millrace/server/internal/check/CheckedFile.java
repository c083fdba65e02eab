package io.millrace.server.internal.check;

import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.pipelines.internal.host.ParsedPipeline;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.PipelineFile;
import io.millrace.server.internal.api.Validation;
import java.util.List;

/** A pipeline file, its definition, and what has been found wrong with it so far. */
public record CheckedFile(PipelineFile file, ParsedPipeline definition) {
    public static CheckedFile read(PipelineFile file) {
        return new CheckedFile(file, ParsedPipeline.ofFile(file.getPath(), file.getText()));
    }

    public Flow flow() {
        return definition.flow();
    }

    public ProblemCollector problems() {
        return definition.problems();
    }

    /** Assembles a flow that has been derived from the file's, and adds to the file's problems. */
    public CompiledFlow compile(Flow derived, ServerHost host) {
        return definition.with(derived).compile(host);
    }

    public boolean isValid() {
        return problems().errors() == 0;
    }

    /** Adds an error about the whole file. */
    public void refuse(String message) {
        problems().add(Problem.of(Problem.Level.ERROR, "", message));
    }

    public List<io.millrace.server.internal.api.Problem> messages() {
        return problems().all().stream().map(this::message).toList();
    }

    /** With the schema of each node that has one. */
    Validation.Builder validation(CompiledFlow compiled) {
        Validation.Builder validation = Validation.newBuilder()
                .setFile(file.getPath())
                .setName(flow().name())
                .setValid(isValid())
                .addAllProblems(messages());
        compiled.rows()
                .forEach((id, rows) ->
                        validation.addNodesBuilder().setId(id).addAllColumns(RowMessages.columns(rows.fields())));
        return validation;
    }

    private io.millrace.server.internal.api.Problem message(Problem problem) {
        var message = io.millrace.server.internal.api.Problem.newBuilder()
                .setFile(file.getPath())
                .setNode(problem.node())
                .setSetting(problem.setting())
                .setMessage(ServerWording.summary(problem.diagnostic()))
                .setWarning(!problem.isError());
        problem.diagnostic()
                .place()
                .ifPresent(
                        at -> message.setLine(at.line()).setColumn(at.column()).setExcerpt(at.excerpt()));
        return message.build();
    }
}
