package io.millrace.query.internal.relation;

import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.internal.fluent.CompiledProcess;
import io.millrace.engine.internal.fluent.GraphKeyedStream;
import io.millrace.engine.internal.fluent.GraphLookBack;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.spec.LagSpec;
import io.millrace.operators.internal.spec.RecurrenceSpec;
import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.codegen.Program;
import io.millrace.query.internal.codegen.Programs;
import io.millrace.query.internal.codegen.TermLayout;
import io.millrace.query.internal.script.QueryOptions;
import io.millrace.query.internal.step.ClockStamper;
import io.millrace.query.internal.step.Unnester;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adds the steps that compute {@link Operation.Supplied} terms, which no expression can compute from one row. */
public final class AnalyticPlanner {
    /** This many lags fit one key's state. Further ones go to another step. */
    private static final int MAX_LAGS = 1000;

    private static final int MAX_EARLY_OPERATIONS = 20;
    private static final Operation SIDE_BY_SIDE = new Operation.Unnest(0);

    private final SelectStream rows;

    /** The kinds of step, in the order in which they are added. A look-back comes early, since it leaves out late rows. */
    private enum Kind {
        STAMP,
        LOOK_BACK,
        RUNNING,
        LAG,
        RECURRENCE,
        /** After the other functions, since it may leave rows out. */
        RANK,
        RULES,
        UNNEST
    }

    private AnalyticPlanner(SelectStream rows) {
        this.rows = rows;
    }

    /** Adds steps until the terms can be computed from each row. Terms of one kind with the same keys share a step. */
    public static void supply(SelectStream rows, Collection<Term> wanted) {
        List<Term> terms = withAllBeforeRank(rows, withSiblings(rows, wanted));
        for (List<Term> ready = ready(rows, terms); !ready.isEmpty(); ready = ready(rows, terms)) {
            Term first = ready.stream()
                    .min(Comparator.comparing(AnalyticPlanner::kindOf)
                            .thenComparing(term -> rows.terms().rankBound(term) != null))
                    .orElseThrow();
            Predicate<Term> waits = term -> isByTime(term) || (takesTies(term) && rows.isOfTimeWindows());
            if (kindOf(first) != Kind.STAMP && ready.stream().anyMatch(waits)) {
                List<List<Term>> keys = ready.stream()
                        .filter(waits)
                        .map(AnalyticPlanner::keysOf)
                        .distinct()
                        .toList();
                boolean awaitsTies = !TermWalker.outermost(
                                Stream.concat(terms.stream(), rows.later().stream())
                                        .toList(),
                                rows::has,
                                AnalyticPlanner::takesTies)
                        .isEmpty();
                ValidationException.at(first.span(), () -> rows.inOrderOfTime(keys, awaitsTies));
            }
            List<Term> alike = ready.stream()
                    .filter(term ->
                            kindOf(term) == kindOf(first) && keysOf(term).equals(keysOf(first)))
                    .filter(term -> rows.terms()
                            .guards()
                            .of(term)
                            .equals(rows.terms().guards().of(first)))
                    .filter(term -> (kindOf(term) != Kind.UNNEST && kindOf(term) != Kind.RANK)
                            || term.operation().equals(first.operation()))
                    .limit(kindOf(first) == Kind.RULES ? 1 : kindOf(first) == Kind.LAG ? MAX_LAGS : Long.MAX_VALUE)
                    .toList();
            ValidationException.at(
                    first.span(), () -> new AnalyticPlanner(rows).add(kindOf(first), alike, keysOf(first)));
        }
    }

    /** Supplies a check of the order among rows that tie in time, which forgets a key this long after its last row. */
    public static void supplyOrderCheck(SelectStream rows, Term check, Duration kept) {
        supply(rows, check.arguments());
        new AnalyticPlanner(rows)
                .recur(List.of(check), rows.keyBy(keysOf(check)).stateTtl(kept));
    }

    /** Supplies what QUALIFY tests, and then the SELECT's other functions, since they see the rows that it rejects too. */
    public static void supplyBeforeFilter(SelectStream rows, Term condition) {
        // Rules want one lookup for all that they read. Other SELECTs keep the steps that journals know them by.
        if (TermWalker.outermost(rows.later(), rows::has, term -> term.operation() instanceof Operation.Rules)
                .isEmpty()) {
            supply(rows, List.of(condition));
        }
        supply(rows, laterFunctions(rows));
    }

    /** Adds a group's results so far, for a SELECT with no window. Those that different COMMIT clauses guard take a step each. */
    public static SelectStream grouped(SelectStream rows, Collection<Term> keys, List<Term> aggregates) {
        List<List<Term>> parts = List.copyOf(aggregates.stream()
                .collect(Collectors.groupingBy(rows.terms().guards()::of, LinkedHashMap::new, Collectors.toList()))
                .values());
        if (parts.size() > 1 && rows.stream().hasResults()) {
            throw new IllegalArgumentException(
                    "aggregates over running results are kept together: name them all in COMMIT, or none");
        }
        GroupLayout layout = layout(rows, keys, parts.get(0));
        GraphStream next = rows.expiring(rows.partitioned(rows.stream().keyBy(), !keys.isEmpty()))
                .grouped("aggregate", layout.grouping(), true, output -> rows.keyingIn(output, keys))
                .noting(step -> step.reading(rows.formulas().readBy(keys)));
        rows.widen(next, layout.positions(next.schema(), parts.get(0)));
        rows.noteKept(parts.get(0));
        for (List<Term> part : parts.subList(1, parts.size())) {
            new AnalyticPlanner(rows).running(part, List.copyOf(keys));
            rows.noteKept(part);
        }
        return rows;
    }

    /**
     * A select list's arrays are unnested side by side, so a clause that needs one also gets all the others that can be
     * computed by now.
     */
    private static List<Term> withSiblings(SelectStream rows, Collection<Term> wanted) {
        Predicate<Term> unnests = term -> term.operation().equals(SIDE_BY_SIDE);
        Predicate<Term> ofGroup = term ->
                term.operation() instanceof Operation.Aggregation || term.operation() instanceof Operation.WindowBound;
        List<Term> terms = new ArrayList<>(wanted);
        if (!TermWalker.outermost(wanted, rows::has, unnests).isEmpty()) {
            terms.addAll(TermWalker.outermost(
                    rows.later(),
                    rows::has,
                    term -> unnests.test(term)
                            && TermWalker.outermost(List.of(term), rows::has, ofGroup)
                                    .isEmpty()));
        }
        return terms;
    }

    /** A top-N leaves rows out, so a clause that needs one also gets the SELECT's other functions, which see every row. */
    private static List<Term> withAllBeforeRank(SelectStream rows, List<Term> wanted) {
        Predicate<Term> ranks = term -> term.operation() instanceof Operation.Rank;
        Predicate<Term> aggregates = term -> term.operation() instanceof Operation.Aggregation;
        if (TermWalker.outermost(wanted, term -> !term.uses(Term.Source.SUPPLIED) || rows.has(term), ranks)
                .isEmpty()) {
            return wanted;
        }
        return Stream.concat(
                        wanted.stream(),
                        laterFunctions(rows).stream()
                                .filter(term -> TermWalker.outermost(List.of(term), rows::has, aggregates)
                                        .isEmpty()))
                .toList();
    }

    /** The functions over several rows that later steps read, and that rows don't have yet. */
    private static List<Term> laterFunctions(SelectStream rows) {
        return TermWalker.outermost(
                rows.later(),
                rows::has,
                term -> term.operation() instanceof Operation.Supplied && isOverRows(kindOf(term)));
    }

    /** The terms that are still to be supplied, and whose arguments are all available. */
    private static List<Term> ready(SelectStream rows, Collection<Term> terms) {
        Predicate<Term> settled = term -> !term.uses(Term.Source.SUPPLIED) || rows.has(term);
        Predicate<Term> missing = term -> term.operation() instanceof Operation.Supplied;
        return TermWalker.outermost(
                terms,
                settled,
                term -> missing.test(term)
                        && TermWalker.outermost(term.arguments(), settled, missing)
                                .isEmpty());
    }

    private static boolean isOverRows(Kind kind) {
        return kind != Kind.STAMP && kind != Kind.RULES && kind != Kind.UNNEST;
    }

    private static Kind kindOf(Term term) {
        Operation operation = term.operation();
        if (operation instanceof Operation.Rules) {
            return Kind.RULES;
        }
        if (operation instanceof Operation.Over over) {
            return over.span() == null ? Kind.RUNNING : Kind.LOOK_BACK;
        }
        if (operation instanceof Operation.Rank) {
            return Kind.RANK;
        }
        if (operation instanceof Operation.Stamp) {
            return Kind.STAMP;
        }
        return operation instanceof Operation.Lag
                ? Kind.LAG
                : operation instanceof Operation.Recurrence ? Kind.RECURRENCE : Kind.UNNEST;
    }

    private static List<Term> keysOf(Term term) {
        return ((Operation.Supplied) term.operation()).keys();
    }

    private static boolean isByTime(Term term) {
        return ((Operation.Supplied) term.operation()).isByTime();
    }

    private static boolean takesTies(Term term) {
        return term.operation() instanceof Operation.Over over && over.peerKeys() != null;
    }

    private static GroupLayout layout(SelectStream rows, Collection<Term> keys, List<Term> aggregates) {
        return new GroupLayout(
                rows,
                keys,
                aggregates,
                rows.stream().schema().fields().stream().map(Field::name).toList());
    }

    private SelectStream add(Kind kind, List<Term> terms, List<Term> keys) {
        switch (kind) {
            case STAMP -> stamp(terms.get(0).span());
            case LOOK_BACK -> lookBack(terms, keys);
            case RUNNING -> running(terms, keys);
            case LAG -> lag(terms, rows.expiring(rows.keyBy(keys)));
            case RECURRENCE -> recur(terms, rows.expiring(rows.keyBy(keys)));
            case RANK -> RankPlanner.add(rows, terms.get(0), terms.containsAll(laterFunctions(rows)));
            case RULES -> RulePlanner.add(rows, terms.get(0));
            case UNNEST -> unnest(terms);
        }
        if (isOverRows(kind)) {
            rows.noteKept(terms);
        }
        Map<List<Term>, List<Term>> byPeers = new LinkedHashMap<>();
        for (Term term : terms) {
            if (term.operation() instanceof Operation.Over over && over.peerKeys() != null) {
                List<Term> shared = Stream.concat(keys.stream(), over.peerKeys().stream())
                        .distinct()
                        .toList();
                byPeers.computeIfAbsent(shared, unused -> new ArrayList<>()).add(term);
            }
        }
        byPeers.forEach((shared, aggregates) -> rows.shareAmongPeers(aggregates, shared));
        return rows;
    }

    private void stamp(Span span) {
        List<Term> stamps = List.of(
                rows.terms().of(Operation.Stamp.CLOCK, FieldType.TIMESTAMP, span),
                rows.terms().of(Operation.Stamp.SEED, FieldType.BIGINT, span));
        Schema input = rows.stream().schema();
        Schema output = GeneratedNames.widened(input, stamps);
        CompiledProcess step = new CompiledProcess(
                "clock", "", output, () -> new ClockStamper(input, output), List.of(ClockStamper.STATE), true, false);
        rows.widen(rows.stream().keyBy().process(step, "the clock and a seed").passingResults(), stamps);
    }

    private void running(List<Term> aggregates, List<Term> keys) {
        GroupLayout layout = layout(rows, keys, aggregates);
        GraphStream next = rows.expiring(rows.partitioned(rows.stream().keyBy(), !keys.isEmpty()))
                .running("aggregate", layout.grouping(), true);
        rows.widen(next, layout.positions(next.schema(), aggregates));
    }

    private void lookBack(List<Term> aggregates, List<Term> keys) {
        GroupLayout layout = layout(rows, keys, aggregates);
        boolean countsRows = layout.grouping().aggregates().stream()
                .anyMatch(each -> Objects.requireNonNull(each.span()).time() == null);
        GraphKeyedStream keyed = rows.partitioned(rows.stream().keyBy(), !keys.isEmpty());
        GraphLookBack lookBack = (countsRows ? rows.expiring(keyed) : keyed).lookBack();
        GraphStream next = rows.options()
                .length(QueryOptions.Key.ALLOWEDLATENESS)
                .map(lookBack::allowedLateness)
                .orElse(lookBack)
                .aggregate(layout.grouping());
        rows.planner()
                .lateRows()
                .add(next, 0, rows.ownFields(), aggregates.get(0).span());
        rows.widen(next, layout.positions(next.schema(), aggregates));
    }

    private void lag(List<Term> terms, GraphKeyedStream keys) {
        List<Operation.Lag> lags =
                terms.stream().map(term -> (Operation.Lag) term.operation()).toList();
        boolean projects = !lags.stream().allMatch(this::isPlain);
        List<Term> arguments = lags.stream()
                .flatMap(lag -> Stream.of(lag.value(), lag.remembers()))
                .toList();
        Schema values = projects ? GeneratedNames.schemaOf(arguments) : keys.schema();
        Column[] columns = Column.allOf(values);
        List<LagSpec.Field> fields = new ArrayList<>();
        for (Operation.Lag lag : lags) {
            int first = 2 * fields.size();
            fields.add(
                    projects
                            ? new LagSpec.Field(columns[first], lag.rows(), columns[first + 1], false)
                            : new LagSpec.Field(
                                    Objects.requireNonNull(rows.layout().find(lag.value())),
                                    lag.rows(),
                                    null,
                                    skipsNulls(lag)));
        }
        Schema output = GeneratedNames.widened(keys.schema(), terms);
        Program<RowMapper> mapper = projects ? Programs.mapper(arguments, values, rows.layout()) : null;
        boolean isByTime = lags.stream().anyMatch(Operation.Lag::isByTime);
        Duration lateness =
                rows.options().length(QueryOptions.Key.ALLOWEDLATENESS).orElse(null);
        GraphStream next = keys.analytic(
                "lag",
                (keying, ttlNs) -> new LagSpec(
                        keying,
                        output,
                        ttlNs,
                        textOf(terms),
                        holds(terms),
                        values,
                        mapper,
                        fields,
                        isByTime,
                        lateness));
        if (isByTime) {
            rows.planner()
                    .lateRows()
                    .add(next, 0, rows.ownFields(), terms.get(0).span());
        }
        rows.widen(next, terms);
    }

    /**
     * Whether the lag keeps a field as it is, for every row or every non-NULL one. JSON needs a projection, to turn
     * {@code null} into NULL.
     */
    private boolean isPlain(Operation.Lag lag) {
        Term value = lag.value();
        return rows.has(value)
                && value.kind() != FieldType.Kind.JSON
                && (skipsNulls(lag) || lag.remembers().equals(rows.terms().truth(true, value.span())));
    }

    private boolean skipsNulls(Operation.Lag lag) {
        return lag.remembers()
                .equals(rows.terms().isPresent(lag.value(), lag.value().span()));
    }

    private void recur(List<Term> recurrences, GraphKeyedStream keys) {
        Map<Term, Integer> slots = new HashMap<>();
        List<Term> next = new ArrayList<>();
        List<Integer> results = new ArrayList<>();
        Schema.Builder builder = Schema.builder();
        GeneratedNames names = new GeneratedNames(List.of());
        for (Term term : recurrences) {
            Operation.Recurrence recurrence = (Operation.Recurrence) term.operation();
            results.add(next.size());
            for (int i = 0; i < recurrence.next().size(); i++) {
                slots.put(recurrence.previous().get(i), next.size());
                next.add(
                        i == 0
                                ? refusingTies(term, recurrence.next().get(0))
                                : recurrence.next().get(i));
                builder.field(
                        names.free(term.span().brief()),
                        recurrence.previous().get(i).type());
            }
        }
        Schema kept = builder.build();
        Schema output = GeneratedNames.widened(keys.schema(), recurrences);
        Program<RowCombiner> combiner = Programs.combiner(
                next,
                kept,
                rows.layout().with(TermLayout.of(kept, slots, rows.layout().zone())));
        rows.widen(
                keys.analytic(
                        "analytic",
                        (keying, ttlNs) -> new RecurrenceSpec(
                                keying,
                                output,
                                ttlNs,
                                textOf(recurrences),
                                holds(recurrences),
                                kept,
                                combiner,
                                results)),
                recurrences);
    }

    /**
     * A live row is answered from the rows so far. But a file has one right answer, so a tie that an aggregate misses stops the job. That
     * changes no row before it, so a replay, which has no file, gives the same.
     */
    private Term refusingTies(Term recurrence, Term result) {
        boolean isOfFiles = rows.stream().node().roots().stream()
                .allMatch(root -> root instanceof InputNode input
                        && input.source() instanceof StoredSource file
                        && file.isStored());
        return isOfFiles && rows.terms().missesTies(recurrence)
                ? rows.terms().formula(Binder.CHECKS, "~.untied($0)", FieldType.BOOLEAN, recurrence.span(), result)
                : result;
    }

    private static String textOf(List<Term> terms) {
        return GeneratedNames.detail(GeneratedNames.text(terms));
    }

    private String holds(List<Term> terms) {
        return terms.stream().map(rows.terms()::meaning).distinct().collect(Collectors.joining(", "));
    }

    /** Each element's row has only what later steps read, or a long array would be copied once for each of its elements. */
    private void unnest(List<Term> elements) {
        List<Term> arrays = TermWalker.argumentsOf(TermWalker.argumentsOf(elements));
        List<Term> kept = TermWalker.outermost(
                rows.later(), elements::contains, term -> isPlainPath(term) || isArraySummary(term, arrays));
        List<Term> values = Stream.concat(kept.stream(), TermWalker.argumentsOf(elements).stream())
                .toList();
        List<Term> columns = Stream.concat(kept.stream(), elements.stream()).toList();
        Schema output = GeneratedNames.schemaOf(columns);
        Program<RowMapper> mapper = Programs.mapper(values, output, rows.layout());
        Map<Term, Integer> given = new HashMap<>();
        columns.forEach(term -> given.put(term, given.size()));
        rows.replace(
                rows.stream()
                        .flatMap(
                                "unnest",
                                GeneratedNames.detail(GeneratedNames.text(elements)),
                                output,
                                () -> new Unnester(mapper.get(), output, elements.size()),
                                null),
                given);
    }

    /** Whether the term is a field, or a literal path into one. That can't fail, and so may be computed early. */
    private boolean isPlainPath(Term term) {
        Term root = term;
        while (!rows.has(root) && Binder.isPlainStep(root)) {
            root = root.arguments().get(0);
        }
        return rows.has(root);
    }

    /** Whether the term is a small non-text function of only those whole arrays, such as their length. */
    private boolean isArraySummary(Term term, List<Term> arrays) {
        return !term.isText()
                && term.size() <= MAX_EARLY_OPERATIONS
                && term.uses(Term.Source.INPUT)
                && !term.uses(Term.Source.AGGREGATE)
                && !term.uses(Term.Source.WINDOW)
                && !term.uses(Term.Source.SUPPLIED)
                && TermWalker.outermost(
                                List.of(term), arrays::contains, part -> rows.has(part) || Binder.isPlainStep(part))
                        .isEmpty();
    }
}
