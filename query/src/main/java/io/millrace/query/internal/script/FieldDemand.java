package io.millrace.query.internal.script;

import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Script;
import io.millrace.query.internal.syntax.Select;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Works out which fields of its inputs a script may read, from its results back through each star. One thread owns it. */
public final class FieldDemand {
    private final CheckedScript script;
    private final IdentityHashMap<Script.Union, FieldsInUse> ofQueries = new IdentityHashMap<>();
    private final Map<InputDeclaration, FieldsInUse> ofInputs = new HashMap<>();

    /** With what is read of the script's own results. */
    public FieldDemand(CheckedScript script, FieldsInUse ofResults) {
        this.script = script;
        script.outputs().stream().flatMap(OutputDeclaration::queries).forEach(result -> want(result, ofResults));
    }

    /** For one of that script's {@linkplain CheckedScript#reads inputs}. */
    public FieldsInUse of(InputDeclaration input) {
        return ofInputs.getOrDefault(input, FieldsInUse.ALL)
                .and(FieldsInUse.of(Stream.concat(input.paths().stream(), input.timePath().stream())
                        .map(path -> String.join(".", path))));
    }

    private void want(Script.Union query, FieldsInUse wanted) {
        FieldsInUse earlier = ofQueries.get(query);
        FieldsInUse all = earlier == null ? wanted : earlier.and(wanted);
        if (all.equals(earlier)) {
            return;
        }
        ofQueries.put(query, all);
        for (Select select : query.branches()) {
            FieldReferences mentions = script.mentionsOf(select);
            FieldsInUse byStar = query.branches().size() > 1 || usesEveryColumn(select)
                    ? FieldsInUse.ALL
                    : mentions.sources().size() > 1 ? all.beforeJoin() : all;
            FieldsInUse time = FieldsInUse.of(
                    Stream.ofNullable(script.optionsOf(select).timeField()).map(Identifier::text));
            for (Select.Source source : mentions.sources()) {
                FieldsInUse read =
                        mentions.mayName(source).and(time).and(mentions.isStarred(source) ? byStar : FieldsInUse.NONE);
                Script.Union inner = script.queryOf(source);
                if (inner == null) {
                    ofInputs.merge(script.inputOf(source), read, FieldsInUse::and);
                } else {
                    want(inner, read);
                }
            }
        }
    }

    /** Whether it compares whole rows, or may take columns by their positions. */
    private boolean usesEveryColumn(Select select) {
        return select.distinct() != null
                || select.grouping().byAll()
                || script.isRenamed(select)
                || Stream.concat(
                                select.grouping().keys().stream(),
                                select.tail().order().stream().map(Select.Ordering::expression))
                        .anyMatch(Expr.Literal.class::isInstance);
    }
}
