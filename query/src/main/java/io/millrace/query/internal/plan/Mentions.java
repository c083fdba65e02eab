package io.millrace.query.internal.plan;

import io.millrace.query.internal.bind.Definition;
import io.millrace.query.internal.bind.Functions;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.query.internal.syntax.Statement;
import io.millrace.query.internal.syntax.Word;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Collects the fields that a statement names, and refuses the functions and qualifiers that no schema could mend. */
final class Mentions {
    private final Statement statement;
    private final Functions functions;
    private final Set<String> aliases = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> fields = new LinkedHashSet<>();

    private Mentions(Statement statement, Functions functions) {
        this.statement = statement;
        this.functions = functions;
    }

    /** The fields, in order of first mention. */
    static Set<String> fields(Statement statement, Functions functions) {
        Mentions mentions = new Mentions(statement, functions);
        for (Statement.Item item : statement.items()) {
            if (item instanceof Statement.Selected selected) {
                mentions.visit(selected.expression(), false);
                if (selected.aliased()) {
                    mentions.aliases.add(selected.name().text());
                }
            } else {
                mentions.checkQualifier(((Statement.Star) item).qualifier());
            }
        }
        mentions.visit(statement.where(), false);
        for (Expr entry : statement.groupBy()) {
            if (!(entry instanceof Expr.Call call && Functions.isWindow(call))) {
                mentions.visit(entry, true);
            }
        }
        mentions.visit(statement.having(), true);
        return mentions.fields;
    }

    private void visit(@Nullable Expr expression, boolean seesAliases) {
        if (expression instanceof Expr.Name name) {
            checkQualifier(name.qualifier());
            if (!seesAliases
                    || name.qualifier() != null
                    || !aliases.contains(name.name().text())) {
                fields.add(name.name().text());
            }
        } else if (expression != null) {
            boolean aggregates =
                    expression instanceof Expr.Call call && functions.find(call).group() == Definition.Group.AGGREGATE;
            for (Expr child : expression.children()) {
                visit(child, seesAliases && !aggregates);
            }
        }
    }

    private void checkQualifier(@Nullable Word qualifier) {
        Word input = statement.inputAlias() == null ? statement.input() : statement.inputAlias();
        if (qualifier != null
                && !qualifier.text().equalsIgnoreCase(input.text())
                && !qualifier.text().equalsIgnoreCase(statement.input().text())) {
            throw new Refusal(
                    qualifier.span(),
                    qualifier.quoted()
                            + " is not the input's name, and a nested path is not supported: qualify a field with "
                            + input.quoted() + ", or put a name that holds a dot in `backticks`");
        }
    }
}
