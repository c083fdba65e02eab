package io.millrace.query.internal.script;

import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.FunctionRegistry;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Select;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a SELECT may read of one of its joins' results. It goes by how names are written, and so errs towards more. */
public final class JoinReaders {
    private final FunctionRegistry functions;
    private final List<List<String>> names = new ArrayList<>();
    private final List<String> starredSources = new ArrayList<>();
    private boolean readsAll;

    public JoinReaders(Select select, Select.Join join, FunctionRegistry functions) {
        this.functions = functions;
        List<Select.Addition> additions = select.additions();
        for (Select.Addition later : additions.subList(additions.indexOf(join) + 1, additions.size())) {
            if (later instanceof Select.Unnest unnest) {
                visit(unnest.array());
            } else {
                // It may hold these rows, or find them late and hand them over whole.
                readsAll = true;
            }
        }
        select.items().forEach(item -> visit(item.expression()));
        select.grouping().keys().forEach(this::visit);
        select.tail().order().forEach(entry -> visit(entry.expression()));
        Stream.ofNullable(select.grouping().window())
                .forEach(window -> window.children().forEach(this::visit));
        Stream.concat(
                        Stream.of(select.where(), select.grouping().trigger()),
                        select.tail().conditions())
                .forEach(this::visit);
    }

    /** Whether anything after the join may read a field of the source that has these qualifiers. */
    public boolean mayRead(List<String> qualifiers, String field) {
        Predicate<String> isSource = name -> qualifiers.stream().anyMatch(name::equalsIgnoreCase);
        return readsAll
                || starredSources.stream().anyMatch(isSource)
                || names.stream()
                        .anyMatch(parts -> leadsInto(parts, field)
                                || (isSource.test(parts.get(0)) && leadsInto(parts.subList(1, parts.size()), field)));
    }

    /** A field's own name may have dots, and further parts are keys in its JSON. */
    private static boolean leadsInto(List<String> parts, String field) {
        return IntStream.rangeClosed(1, parts.size())
                .anyMatch(count -> String.join(".", parts.subList(0, count)).equalsIgnoreCase(field));
    }

    private void visit(@Nullable Expr expression) {
        if (expression instanceof Expr.Name name) {
            names.add(name.parts().stream().map(Identifier::text).toList());
        } else if (expression instanceof Expr.Star star) {
            readsAll |= star.qualifier() == null;
            Stream.ofNullable(star.qualifier()).forEach(source -> starredSources.add(source.text()));
        } else if (expression instanceof Expr.Call call) {
            FunctionDefinition.Group group = functions.find(call).group();
            // As a further join may, since their rows can wait to be put in order of time.
            readsAll |= group == FunctionDefinition.Group.ANALYTIC
                    || call.modifiers().over() != null;
            call.children().stream()
                    .filter(child -> !(group == FunctionDefinition.Group.AGGREGATE && child instanceof Expr.Star))
                    .forEach(this::visit);
        } else if (expression != null) {
            expression.children().forEach(this::visit);
        }
    }
}
