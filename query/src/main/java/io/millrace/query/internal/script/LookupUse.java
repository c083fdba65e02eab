package io.millrace.query.internal.script;

import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Script;
import io.millrace.query.internal.syntax.Select;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Whether some rows serve only as the right side of lookups, so that nothing counts but the current ones. Immutable.
 *
 * @param needsTable whether a plain JOIN is among them, which looks up only in a table
 * @param keys the fields that those lookups may go by
 */
public record LookupUse(boolean hasOtherReaders, boolean needsTable, Set<String> keys) {
    public static final LookupUse UNREAD = new LookupUse(false, false, Set.of());
    public static final LookupUse AS_STREAM = new LookupUse(true, false, Set.of());

    /** The use of one of a script's inputs, where this is the use of its results. */
    public LookupUse through(CheckedScript script, InputDeclaration input) {
        IdentityHashMap<Script.Union, LookupUse> ofQueries = new IdentityHashMap<>();
        Map<InputDeclaration, LookupUse> ofInputs = new HashMap<>();
        script.outputs().stream()
                .flatMap(OutputDeclaration::queries)
                .forEach(result -> pass(script, result, ofQueries, ofInputs));
        return ofInputs.getOrDefault(input, AS_STREAM);
    }

    public LookupUse and(LookupUse other) {
        return hasOtherReaders || other.hasOtherReaders
                ? AS_STREAM
                : new LookupUse(
                        false,
                        needsTable || other.needsTable,
                        Stream.concat(keys.stream(), other.keys.stream()).collect(Collectors.toUnmodifiableSet()));
    }

    /** The keys in order; none for rows that are read in any other way. */
    public List<String> sortedKeys(boolean isTable) {
        return needsTable && !isTable ? List.of() : keys.stream().sorted().toList();
    }

    private void pass(
            CheckedScript script,
            Script.Union query,
            IdentityHashMap<Script.Union, LookupUse> ofQueries,
            Map<InputDeclaration, LookupUse> ofInputs) {
        LookupUse earlier = ofQueries.get(query);
        if (ofQueries.merge(query, this, LookupUse::and).equals(earlier)) {
            return;
        }
        for (Select select : query.branches()) {
            IdentityHashMap<Select.Source, LookupUse> sources = new IdentityHashMap<>();
            sources.put(select.source(), passesRows(select) ? this : AS_STREAM);
            for (Select.Addition addition : select.additions()) {
                if (addition instanceof Select.Join join) {
                    sources.put(
                            join.source(),
                            join.mode() == Select.Mode.LOOKUP || join.mode() == Select.Mode.PLAIN
                                    ? new LookupUse(false, join.mode() == Select.Mode.PLAIN, keysOf(join))
                                    : AS_STREAM);
                }
            }
            sources.forEach((source, use) -> {
                Script.Union inner = script.queryOf(source);
                if (inner == null) {
                    ofInputs.merge(script.inputOf(source), use, LookupUse::and);
                } else {
                    use.pass(script, inner, ofQueries, ofInputs);
                }
            });
        }
    }

    /** Whether it only chooses rows and fields. A call may be an aggregate, which counts every row that ever came. */
    private static boolean passesRows(Select select) {
        return select.additions().isEmpty()
                && select.distinct() == null
                && select.source().windowing() == null
                && select.grouping().keys().isEmpty()
                && !select.grouping().hasWindow()
                && select.tail().qualify() == null
                && select.tail().limit() == null
                && select.items().stream()
                        .allMatch(item ->
                                item.expression() instanceof Expr.Name || item.expression() instanceof Expr.Star);
    }

    private static Set<String> keysOf(Select.Join join) {
        Stream<String> named = Stream.ofNullable(join.condition())
                .flatMap(LookupUse::equalitiesIn)
                .flatMap(LookupUse::namesIn)
                .filter(parts -> parts.size() == 1
                        || join.source().qualifiers().stream()
                                .anyMatch(parts.get(0).text()::equalsIgnoreCase))
                .map(parts -> parts.get(Math.min(1, parts.size() - 1)).text());
        return Stream.concat(named, join.using().stream().map(Identifier::text))
                .collect(Collectors.toUnmodifiableSet());
    }

    private static Stream<Expr> equalitiesIn(Expr condition) {
        BinaryOperator operator =
                condition instanceof Expr.Chain chain ? chain.links().get(0).operator() : null;
        return operator == BinaryOperator.AND
                ? condition.children().stream().flatMap(LookupUse::equalitiesIn)
                : operator == BinaryOperator.EQUAL ? Stream.of(condition) : Stream.of();
    }

    private static Stream<List<Identifier>> namesIn(Expr expression) {
        return expression instanceof Expr.Name name
                ? Stream.of(name.parts())
                : expression.children().stream().flatMap(LookupUse::namesIn);
    }
}
