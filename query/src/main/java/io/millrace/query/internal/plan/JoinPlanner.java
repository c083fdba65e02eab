package io.millrace.query.internal.plan;

import io.millrace.engine.internal.fluent.CompiledProcess;
import io.millrace.engine.internal.fluent.GraphChanges;
import io.millrace.engine.internal.fluent.GraphJoins;
import io.millrace.engine.internal.fluent.GraphKeyedStream;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.table.UniqueKeyCheck;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.query.internal.bind.FieldScope;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.codegen.Programs;
import io.millrace.query.internal.codegen.TermLayout;
import io.millrace.query.internal.relation.GeneratedNames;
import io.millrace.query.internal.relation.Relation;
import io.millrace.query.internal.relation.SelectStream;
import io.millrace.query.internal.relation.TermWalker;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.FieldReferences;
import io.millrace.query.internal.script.JoinReaders;
import io.millrace.query.internal.step.SingleMatchCheck;
import io.millrace.query.internal.step.UniqueKeys;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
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

    private final Select.Join join;
    private final SelectStream left;
    private final SelectStream right;
    private final Relation joined;
    private final FieldScope.Origin origin;
    private final FieldScope both;
    private final FieldReferences mentions;
    private final JoinReaders readers;
    private final JoinSides sides;
    private final Select.Mode mode;
    private @Nullable SingleMatchCheck guard;

    JoinPlanner(FromClause from, Select select, Select.Join join) {
        CheckedScript script = from.rows().planner().script();
        this.mentions = script.mentionsOf(select);
        this.readers = new JoinReaders(select, join, script.functions());
        this.from = from;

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
        this.sides = new JoinSides(select, join, from, right, joined, origin, both);
        this.mode = JoinClause.modeOf(sides);
    }

    FromClause plan() {
        introduceRightSide();
        boolean looksUp = mode == Select.Mode.LOOKUP || (mode == Select.Mode.PLAIN && joined.isTable());
        JoinClause clause = new JoinClause(sides);
        // Each current row of a table's changes counts, as a loaded table's does.
        ChangeFields.Form changes =
                mode == Select.Mode.PLAIN ? GraphChanges.formOf(right.stream()).orElse(null) : null;
        JoinCondition on = looksUp
                ? clause.ofLookup(isLoaded() || changes != null)
                : mode == Select.Mode.ASOF ? clause.ofAsOf() : clause.ofStreams();
        Span written = clause.span();
        Term rest = on.rest.isEmpty() ? null : left.terms().all(on.rest, written);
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
            right.filter("on", written, right.terms().all(on.ofRight, written));
        }
        GraphKeyedStream leftKeys = left.keyByEach(on.leftKeys);
        GraphKeyedStream rightKeys = right.keyByEach(on.rightKeys);
        if (isLoaded()) {
            UniqueKeyCheck.require(rightKeys.stream().node(), rightKeys.keys(), rightName(), "write LOOKUP JOIN");
        }
        boolean testsEachRow = on.rightKeys.isEmpty() || (rest != null && rest.uses(Term.Source.RIGHT_INPUT));
        boolean needsOneRow = changes == ChangeFields.Form.TABLE
                || (changes != null && testsEachRow)
                || (mode == Select.Mode.PLAIN && joined.kind() == Relation.Kind.LOADED_RESULTS);
        if (isLoaded() && testsEachRow) {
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
                ? lookup(leftKeys, rightKeys, count, needsOneRow)
                : mode == Select.Mode.ASOF
                        ? new TimedJoins(sides).asOf(on, leftKeys, rightKeys)
                        : new TimedJoins(sides).pairs(on, leftKeys, rightKeys, rest, layout);
        boolean testsAfter = rest != null && !(step instanceof GraphJoins.Interval);
        step = step.keeping(
                kept(Stream.concat(values.stream(), Stream.ofNullable(rest)).toList(), leftKeys));
        GraphStream results = combined(
                join.isLeft() ? step.keepUnmatched() : step, columns, values, testsAfter ? rest : null, layout);
        GraphStream stream =
                results.noting(left.formulas().ofJoin(values, i -> unread.contains(columns.get(i)), results.schema()));
        if (!looksUp) {
            left.planner().lateRows().add(stream, 0, left.ownFields(), join.span());
            left.planner().lateRows().add(stream, 1, right.ownFields(), join.span());
        }
        Stream.of(left, right)
                .forEach(side ->
                        side.terms().usersCode().forEach(code -> stream.graph().note(code, "function")));
        return next(stream, columns, on, testsAfter && !join.isLeft() ? written : null);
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
        return mode == Select.Mode.PLAIN && joined.kind() == Relation.Kind.LOADED_TABLE;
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
    private GraphJoins.Compiled lookup(
            GraphKeyedStream leftKeys, GraphKeyedStream table, @Nullable LongField count, boolean needsOneRow) {
        GraphJoins.Lookup lookup = leftKeys.lookupJoin(table);
        if (count == null) {
            return lookup;
        }
        if (needsOneRow) {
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
        List<String> keys = mode == Select.Mode.ASOF ? leftKeys.keys() : List.of();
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

    private FromClause next(
            GraphStream stream, List<FieldScope.Found> columns, JoinCondition on, @Nullable Span toTest) {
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
        List<FromClause.NearTime> near = new ArrayList<>(from.nearTimes());
        for (Relation.TimeColumn time : joined.times()) {
            int index = origins.get(origins.size() - 1).offset() + time.index();
            Term column = rows.terms().input(schema.fields().get(index), join.span());
            if (on.leastNs != null && on.mostNs != null) {
                near.add(new FromClause.NearTime(
                        new Relation.TimeColumn(index, time.path(), time.offsetNs() + on.leastNs, time.unit()),
                        on.mostNs - on.leastNs));
            }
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
        return new FromClause(rows, from.times(), from.kind(), from.declared(), List.of(), near);
    }

    private String rightName() {
        return sides.rightName();
    }
}
