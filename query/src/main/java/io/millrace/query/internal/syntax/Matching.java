package io.millrace.query.internal.syntax;

import io.millrace.operators.internal.automaton.MatchRules;
import io.millrace.operators.internal.automaton.PatternVariables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A MATCH_RECOGNIZE as it was written, with its pattern parsed. It is the only addition of a SELECT whose items just name its columns.
 */
public record Matching(
        List<Expr> keys,
        List<Select.Ordering> order,
        List<Named> measures,
        PatternVariables variables,
        MatchRules rules,
        List<Named> conditions,
        Span span)
        implements Select.Addition {
    /** A measure and its name, or a condition and its variable. */
    public record Named(Identifier name, Expr expression) {}

    /** The variable that qualifies a name, if one does. */
    public Optional<Identifier> variableOf(Expr.Name name) {
        return Optional.of(name.parts().get(0)).filter(first -> name.parts().size() > 1 && variables.has(first.text()));
    }

    /** A name without its variable. */
    public Expr.Name ofInput(Expr.Name name) {
        if (variableOf(name).isEmpty()) {
            return name;
        }
        List<Identifier> rest = name.parts().subList(1, name.parts().size());
        return new Expr.Name(rest, rest.get(0).span().through(name.span()));
    }

    public Stream<Expr> expressions() {
        return Stream.of(
                        keys.stream(),
                        order.stream().map(Select.Ordering::expression),
                        Stream.concat(measures.stream(), conditions.stream()).map(Named::expression))
                .flatMap(part -> part);
    }

    /** All that it names of its input. */
    public List<Expr.Name> inputNames() {
        List<Expr.Name> names = new ArrayList<>();
        expressions().forEach(each -> addNames(each, names));
        return names;
    }

    private void addNames(Expr expression, List<Expr.Name> names) {
        if (expression instanceof Expr.Name name) {
            names.add(ofInput(name));
        } else if (!(expression instanceof Expr.Call call
                && call.name().lowerCase().equals("classifier"))) {
            expression.children().forEach(child -> addNames(child, names));
        }
    }
}
