package io.millrace.query.internal.plan;

import io.millrace.engine.internal.graph.PipelineKey;
import io.millrace.query.internal.mask.ClearLiterals;
import io.millrace.query.internal.mask.TextEdit;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A script as it may be stored: with tokens for the literals that it compares masked fields with. Only its types tell which those are, so it is first planned on trial.
 *
 * @param edits what made it of the text that was written
 */
public record MaskedScript(CheckedScript script, List<TextEdit> edits) {
    /** Plans a copy of a script, leaves the graph as it was, and gives that graph's key. */
    interface Trial {
        PipelineKey plan(CheckedScript copy);
    }

    static MaskedScript of(CheckedScript written, Stream<Schema> inputs, Trial trial) {
        if (inputs.flatMap(schema -> schema.fields().stream())
                .noneMatch(field -> field.type().holdsTokens())) {
            return new MaskedScript(written, List.of());
        }
        ClearLiterals literals = new ClearLiterals();
        PipelineKey key;
        try {
            key = trial.plan(written.collecting(literals));
        } catch (ValidationException refusal) {
            throw refusal.withoutLiterals();
        }
        List<TextEdit> edits = literals.edits(
                written.sql(),
                written.unboundExpressions(),
                () -> key.require("the query compares a masked field with a value"));
        String sql = TextEdit.applyAll(edits, written.sql());
        ClearLiterals.tokensIn(sql).forEach(key::note);
        return new MaskedScript(edits.isEmpty() ? written : written.withText(sql), edits);
    }

    /** What is bound to the inputs of the script that was written, by those of this one. */
    public <T> Map<InputDeclaration, T> rebind(Map<InputDeclaration, T> bound) {
        return rebind(script, bound);
    }

    static <T> Map<InputDeclaration, T> rebind(CheckedScript copy, Map<InputDeclaration, T> bound) {
        Map<InputDeclaration, T> rebound = new LinkedHashMap<>();
        for (InputDeclaration read : copy.reads()) {
            bound.forEach((old, value) -> {
                if (old.name().equals(read.name())) {
                    rebound.put(read, value);
                }
            });
        }
        return rebound;
    }
}
