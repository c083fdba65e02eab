package io.millrace.server.internal.check;

import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.pipelines.internal.host.ParsedPipeline;
import io.millrace.row.MaskKey;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.TextPosition;
import io.millrace.row.internal.CardNumbers;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.PipelineFile;
import io.millrace.server.internal.api.Validation;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A pipeline file, its definition, and what has been found wrong with it so far. */
public record CheckedFile(PipelineFile file, ParsedPipeline definition) {
    private static final Pattern DECLARES_MASKED =
            Pattern.compile("(?i)\\b(?:STRING|TEXT|(?:VAR)?CHAR)(?:\\(\\d+\\))?(?:\\s|\\\\[nrt])++MASKED\\b");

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

    /** A file is stored as it was written, and no type tells what its comments and its description hold. */
    void refuseCardNumbers() {
        String text = file.getText();
        if (DECLARES_MASKED.matcher(text).find()) {
            CardNumbers.firstIn(text)
                    .ifPresent(number -> problems()
                            .add(new Problem(
                                    Problem.Level.ERROR,
                                    "",
                                    "",
                                    Diagnostic.of(
                                                    Diagnostic.Code.INVALID,
                                                    "this could be a card's number, and the file would be stored with it: remove it"
                                                            + MaskKey.fromEnvironment()
                                                                    .map(key ->
                                                                            ", or write '" + key.token(number.group())
                                                                                    + "' in its place")
                                                                    .orElse(""))
                                            .withPlace(Optional.of(new TextPosition(text, number.start()))))));
        }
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
