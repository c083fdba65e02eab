package io.millrace.query.internal.plan;

import io.millrace.engine.internal.fluent.CompiledProcess;
import io.millrace.engine.internal.fluent.GraphJoins;
import io.millrace.engine.internal.fluent.GraphKeyedStream;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.table.UniqueKeyCheck;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.query.internal.bind.FieldScope;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.codegen.Programs;
import io.millrace.query.internal.codegen.TermLayout;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.FieldReferences;
import io.millrace.query.internal.script.JoinReaders;
import io.millrace.query.internal.script.QueryOptions;
import io.millrace.query.internal.step.SingleMatchCheck;
import io.millrace.query.internal.step.UniqueKeys;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Remedy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds one join. Its keywords and its condition decide between an interval join, an as-of join and a lookup. */
final class JoinPlanner {

    private final FromClause from;
    private final Select select;
    private final Select.Join join;
    private final SelectStream left;
    private final SelectStream right;
    private final Relation joined;
    private final FieldScope.Origin origin;
    private final FieldScope both;
    private final FieldReferences mentions;
    private final JoinReaders readers;
    private @Nullable SingleMatchCheck guard;

    JoinPlanner(FromClause from, Select select, Select.Join join) {
        CheckedScript script = from.rows().planner().script;
        this.mentions = script.mentionsOf(select);
        this.readers = new JoinReaders(select, join, script.functions());
        this.from = from;
        this.select = select;
        this.join = join;
        this.left = from.rows();
        this.joined = left.planner().relationOf(join.source());
        this.origin =
                FromClause.origin(join.source(), joined, left.fields().origins().size() + 1);
        this.right = SelectStream.of(
                left.planner(),
                joined,
                origin,
                left.options().over(joined.declared()),
                join.source().span());
        this.both = new FieldScope(left.fields().origins(), left.fields().row(), origin);
    }

    FromClause plan() {
        introduceRightSide();
        boolean looksUp = join.mode() == Select.Mode.LOOKUP || (join.mode() == Select.Mode.PLAIN && joined.isTable());
        Expr written = join.condition() == null ? using() : join.condition();
        JoinCondition on = new JoinCondition(
                written,
                left.binder(Scope.of(Scope.Place.FROM, both)),
                right.binder(Scope.Place.FROM),
                !looksUp,
                !looksUp || isLoaded());
        Term rest = on.rest.isEmpty() ? null : left.terms().all(on.rest, written.span());
        List<FieldScope.Found> columns = both.everyField();
        Set<FieldScope.Found> unread = columns.stream()
                .filter(column -> !looksUp
                        && !holdsTime(column)
                        && !readers.mayRead(column.origin().qualifiers(), column.name()))
                .collect(Collectors.toSet());
        List<Term> values = columns.stream()
                .map(column -> unread.contains(column) ? nullFor(column) : carried(column))
                .toList();
        left.willNeed(Stream.of(from.unnests(), values, on.leftKeys, on.rest)
                .flatMap(List::stream)
                .toList());
        from.unnest();
        if (!on.ofRight.isEmpty()) {
            right.filter("on", written.span(), right.terms().all(on.ofRight, written.span()));
        }
        GraphKeyedStream leftKeys = left.keyByEach(on.leftKeys);
        GraphKeyedStream rightKeys = right.keyByEach(on.rightKeys);
        if (isLoaded()) {
            UniqueKeyCheck.require(rightKeys.stream().node(), rightKeys.keys(), rightName(), "write LOOKUP JOIN");
        }
        if (isLoaded() && (on.rightKeys.isEmpty() || (rest != null && rest.uses(Term.Source.RIGHT_INPUT)))) {
            rightKeys = unique(rightKeys);
        }
        LongField count = null;
        if (looksUp && right.stream().replacesResults() && !isByGroupKey(on.rightKeys)) {
            String name = GeneratedNames.after(rightKeys.schema()).free("current rows");
            right.widen(rightKeys.currentResults(name), List.of());
            rightKeys = right.partitioned(
                    right.stream().keyBy(rightKeys.keys().toArray(String[]::new)), !on.rightKeys.isEmpty());
            count = rightKeys.schema().longField(name);
        }
        TermLayout layout = left.layout().with(right.layout());
        GraphJoins.Compiled step = looksUp
                ? lookup(leftKeys, rightKeys, count)
                : join.mode() == Select.Mode.ASOF
                        ? asOf(on, leftKeys, rightKeys)
                        : interval(on, leftKeys, rightKeys, rest, layout);
        boolean testsAfter = rest != null && !(step instanceof GraphJoins.Interval);
        step = step.keeping(
                kept(Stream.concat(values.stream(), Stream.ofNullable(rest)).toList(), leftKeys));
        GraphStream results = combined(
                join.isLeft() ? step.keepUnmatched() : step, columns, values, testsAfter ? rest : null, layout);
        GraphStream stream =
                results.noting(left.formulas().ofJoin(values, i -> unread.contains(columns.get(i)), results.schema()));
        if (!looksUp) {
            left.planner().lateRows.add(stream, 0, left.ownFields(), join.span());
            left.planner().lateRows.add(stream, 1, right.ownFields(), join.span());
        }
        Stream.of(left, right)
                .forEach(side ->
                        side.terms().usersCode().forEach(code -> stream.graph().note(code, "function")));
        return next(stream, columns, testsAfter && !join.isLeft() ? written.span() : null);
    }

    /** Checks its name, and lets expressions know its times. */
    private void introduceRightSide() {
        if (left.fields().origins().stream().anyMatch(other -> other.label().equalsIgnoreCase(origin.label()))) {
            throw new ValidationException(
                    join.source().span(),
                    "two sources are called " + Span.quote(origin.label()) + ": give one an alias");
        }
        for (Relation.TimeColumn time : joined.times()) {
            left.noteTime(
                    time,
                    both.term(
                            new FieldScope.Found(origin, origin.names().fields().get(time.index())),
                            left.terms(),
                            join.span()));
        }
    }

    /** Whether the right side is a static table, in which every row counts, as in a database, and none is an update. */
    private boolean isLoaded() {
        return join.mode() == Select.Mode.PLAIN && joined.kind() == Relation.Kind.LOADED_TABLE;
    }

    /**
     * Whether the keys are the right side's group key, so that each running result simply replaces its group's last.
     */
    private boolean isByGroupKey(List<Term> keys) {
        return keys.stream()
                .map(key -> key.operation() instanceof Operation.Input input
                        ? input.field().index()
                        : -1)
                .collect(Collectors.toSet())
                .equals(joined.groupKey());
    }

    /** @param count null unless the table is of current results */
    private GraphJoins.Compiled lookup(GraphKeyedStream leftKeys, GraphKeyedStream table, @Nullable LongField count) {
        GraphJoins.Lookup lookup = leftKeys.lookupJoin(table);
        if (count == null) {
            return lookup;
        }
        if (join.mode() == Select.Mode.PLAIN && joined.kind() == Relation.Kind.LOADED_RESULTS) {
            guard = new SingleMatchCheck(
                    rightName(),
                    table.keys().stream().map(table.schema()::field).toList(),
                    count);
        }
        return lookup.deleteAtZero(count);
    }

    /**
     * A column's value in the join's result. An array that only its {@code unnest} uses is dropped, or it would be
     * copied once for each element.
     */
    private Term carried(FieldScope.Found column) {
        Term value = both.term(column, left.terms(), join.span());
        boolean unnested = TermWalker.argumentsOf(from.unnests()).stream()
                .anyMatch(array -> !TermWalker.outermost(List.of(array), term -> false, value::equals)
                        .isEmpty());
        return unnested && !holdsTime(column) && mentions.namesOnce(column.name()) ? nullFor(column) : value;
    }

    private boolean holdsTime(FieldScope.Found column) {
        return both.term(column, left.terms(), join.span()).operation() instanceof Operation.Input input
                && from.times().stream()
                        .anyMatch(time -> time.index() == input.field().index());
    }

    private Term nullFor(FieldScope.Found column) {
        return left.terms().constant(null, column.field().type(), join.span());
    }

    /** The fields that these terms read. A left row that waits for an as-of answer also needs its key. */
    private JoinDescriptor.Kept kept(List<Term> read, GraphKeyedStream leftKeys) {
        List<String> keys = join.mode() == Select.Mode.ASOF ? leftKeys.keys() : List.of();
        List<Field> ofRight = right.stream().schema().fields();
        return new JoinDescriptor.Kept(
                Stream.concat(left.formulas().readBy(read).stream(), keys.stream())
                        .distinct()
                        .toList(),
                TermWalker.outermost(read, term -> false, term -> term.operation() instanceof Operation.RightInput)
                        .stream()
                        .map(term -> ofRight.get(((Operation.RightInput) term.operation())
                                        .field()
                                        .index())
                                .name())
                        .toList());
    }

    /**
     * Fails a row whose key repeats. A topic's later row would replace the earlier, and the rest of ON would then miss
     * that one.
     */
    private GraphKeyedStream unique(GraphKeyedStream table) {
        List<Field> keys = table.keys().stream().map(table.schema()::field).toList();
        CompiledProcess check = new CompiledProcess(
                "unique",
                "",
                table.schema(),
                () -> new UniqueKeys(rightName(), keys),
                List.of(UniqueKeys.STATE),
                false,
                false);
        return table.process(check, "one row").keyBy(table.keys().toArray(String[]::new));
    }

    /**
     * Compiles the join's combiner. In a left join, a pair that fails the condition gets NULLs on its right. An inner
     * join appends the condition's value, for a later filter.
     */
    private GraphStream combined(
            GraphJoins.Compiled step,
            List<FieldScope.Found> columns,
            List<Term> values,
            @Nullable Term condition,
            TermLayout layout) {
        GeneratedNames names = new GeneratedNames(List.of());
        Set<String> seen = new HashSet<>();
        Schema.Builder builder = Schema.builder();
        List<Term> results = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            FieldScope.Found column = columns.get(i);
            builder.field(
                    names.free(seen.add(column.name()) ? column.name() : column.longName()),
                    column.field().type());
            boolean masked = join.isLeft() && column.origin().equals(origin);
            results.add(
                    masked && condition != null
                            ? left.terms().onlyIf(condition, values.get(i), join.span())
                            : values.get(i));
        }
        if (condition != null && !join.isLeft()) {
            builder.bool(names.free("matches"));
            results.add(condition);
        }
        Terms.checkSize(results.stream().mapToLong(Term::size).sum(), join.span());
        Schema output = builder.build();
        Supplier<RowCombiner> combiners = Programs.combiner(results, output, layout);
        return step.compile(output, guard == null ? combiners : guard.before(combiners));
    }

    private FromClause next(GraphStream stream, List<FieldScope.Found> columns, @Nullable Span toTest) {
        Schema schema = stream.schema();
        Set<String> merged = join.using().stream()
                .map(name -> origin.names().field(name.text()).name())
                .collect(Collectors.toSet());
        List<FieldScope.Origin> origins = new ArrayList<>();
        for (int i = 0;
                i < columns.size();
                i += columns.get(i).origin().names().fields().size()) {
            FieldScope.Origin old = columns.get(i).origin();
            origins.add(new FieldScope.Origin(
                    old.qualifiers(),
                    old.hasAlias(),
                    old.names(),
                    i,
                    old.equals(origin) ? merged : old.merged(),
                    old.isTable(),
                    null));
        }
        SelectStream rows =
                new SelectStream(left.planner(), stream, new FieldScope(origins, schema, null), left.options());
        from.times()
                .forEach(time ->
                        rows.noteTime(time, rows.terms().input(schema.fields().get(time.index()), join.span())));
        // A right row's time is not the result's, but it is still a time.
        for (Relation.TimeColumn time : joined.times()) {
            Term column = rows.terms()
                    .input(schema.fields().get(origins.get(origins.size() - 1).offset() + time.index()), join.span());
            if (time.unit() != null && column.kind() != FieldType.Kind.TIMESTAMP) {
                rows.terms()
                        .noteEpoch(
                                rows.binder(Scope.Place.FROM).path(new Operand(column, join.span()), time.path()),
                                time.unit());
            }
        }
        if (toTest != null) {
            rows.filter("on", toTest, rows.terms().input(schema.fields().get(columns.size()), toTest));
        }
        return new FromClause(rows, from.times(), from.kind(), from.declared(), List.of());
    }

    private GraphJoins.Compiled asOf(JoinCondition on, GraphKeyedStream leftKeys, GraphKeyedStream rightKeys) {
        if (joined.isTable()) {
            throw new ValidationException(
                    join.span(),
                    rightName() + " is a table, which has no time",
                    Remedy.of("declare it with CREATE STREAM"),
                    InputRemedies.STREAM.advise("give it with"));
        }
        if (on.leastNs != null || on.mostNs == null) {
            throw new ValidationException(
                    join.span(),
                    "ASOF JOIN needs the condition " + leftTime() + " >= " + rightTime() + " and no other on time."
                            + timeHint() + " STATETTL limits how old a match can be.");
        }
        GraphKeyedStream shifted = on.mostNs == 0
                ? rightKeys
                : rightKeys.stream()
                        .shift(Duration.ofNanos(-on.mostNs))
                        .keyBy(rightKeys.keys().toArray(String[]::new));
        GraphJoins.AsOf asOf = leftKeys.asOfJoin(shifted).allowedLateness(lateness());
        return right.options()
                .positive(QueryOptions.Key.STATETTL)
                .map(asOf::stateTtl)
                .orElse(asOf);
    }

    private GraphJoins.Compiled interval(
            JoinCondition on,
            GraphKeyedStream leftKeys,
            GraphKeyedStream rightKeys,
            @Nullable Term rest,
            TermLayout layout) {
        if (on.leastNs == null || on.mostNs == null) {
            throw new ValidationException(
                    join.span(),
                    "this join of two streams would keep their rows for ever: give ON the bound " + rightTime()
                            + " BETWEEN " + leftTime() + " - INTERVAL '5' MINUTE AND " + leftTime()
                            + " + INTERVAL '5' MINUTE." + timeHint()
                            + " There are other ways too",
                    Remedy.of("use ASOF JOIN"),
                    Remedy.of("use LOOKUP JOIN for each key's latest row"),
                    InputRemedies.TABLE.advise("give " + rightName() + " as a table, with"),
                    Remedy.of("declare it with CREATE TABLE"));
        }
        GraphJoins.Interval interval = leftKeys.intervalJoin(
                        rightKeys, Duration.ofNanos(on.leastNs), Duration.ofNanos(on.mostNs))
                .allowedLateness(lateness())
                .filtering(JoinFilters.of(select, join, left, right, both, on.rest));
        return rest == null
                ? interval
                : interval.where(
                        Programs.pairPredicate(rest, layout),
                        " where " + GeneratedNames.detail(GeneratedNames.text(on.rest)));
    }

    private Duration lateness() {
        return left.options()
                .over(right.options())
                .length(QueryOptions.Key.ALLOWEDLATENESS)
                .orElse(Duration.ZERO);
    }

    private String leftTime() {
        return timeOf(left.fields().origins().get(0), from.times());
    }

    private String rightTime() {
        return timeOf(origin, joined.times());
    }

    private static String timeOf(FieldScope.Origin source, List<Relation.TimeColumn> times) {
        return source.label() + "."
                + times.stream()
                        .findFirst()
                        .map(time -> Stream.concat(
                                        Stream.of(source.names()
                                                .fields()
                                                .get(time.index())
                                                .name()),
                                        time.path().stream())
                                .collect(Collectors.joining(".")))
                        .orElse("ts");
    }

    private String timeHint() {
        return from.times().isEmpty() || joined.times().isEmpty()
                ? " Here ts is a stream's time: name it in the TIMESTAMP option, and in a subquery select it, or the window's end."
                : "";
    }

    private String rightName() {
        return Span.quote(origin.qualifiers().get(origin.qualifiers().size() - 1));
    }

    /** USING as a condition. As in DuckDB, an as-of join's last name is its time. */
    private Expr using() {
        List<Expr> parts = new ArrayList<>();
        for (Identifier name : join.using()) {
            FieldScope.Found field = left.fields()
                    .find(name)
                    .orElseThrow(() -> Scope.noField(name, left.fields().names()));
            boolean isTime = join.mode() == Select.Mode.ASOF
                    && parts.size() == join.using().size() - 1;
            Expr.Link link = new Expr.Link(
                    isTime ? BinaryOperator.GREATER_OR_EQUAL : BinaryOperator.EQUAL,
                    name.span(),
                    qualified(origin, name),
                    name.span());
            parts.add(new Expr.Chain(qualified(field.origin(), name), List.of(link), name.span()));
        }
        Span span = parts.get(0).span().through(parts.get(parts.size() - 1).span());
        return parts.size() == 1
                ? parts.get(0)
                : new Expr.Chain(
                        parts.get(0),
                        parts.stream()
                                .skip(1)
                                .map(part -> new Expr.Link(BinaryOperator.AND, span, part, span))
                                .toList(),
                        span);
    }

    private static Expr qualified(FieldScope.Origin source, Identifier name) {
        return new Expr.Name(List.of(new Identifier(source.label(), name.span()), name), name.span());
    }
}
