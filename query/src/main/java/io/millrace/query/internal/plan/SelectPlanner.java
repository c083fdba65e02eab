package io.millrace.query.internal.plan;

import io.millrace.engine.internal.fluent.CompiledProcess;
import io.millrace.engine.internal.fluent.GraphKeyedStream;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Node;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.ListState;
import io.millrace.operators.State;
import io.millrace.operators.Window;
import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Scope.Place;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.pattern.PatternPlanner;
import io.millrace.query.internal.relation.AnalyticPlanner;
import io.millrace.query.internal.relation.CommitPlanner;
import io.millrace.query.internal.relation.FillPlanner;
import io.millrace.query.internal.relation.GeneratedNames;
import io.millrace.query.internal.relation.LimitPlanner;
import io.millrace.query.internal.relation.RankPlanner;
import io.millrace.query.internal.relation.Relation;
import io.millrace.query.internal.relation.SelectList;
import io.millrace.query.internal.relation.SelectStream;
import io.millrace.query.internal.relation.TermWalker;
import io.millrace.query.internal.script.FlinkWindows;
import io.millrace.query.internal.script.WindowClause;
import io.millrace.query.internal.step.FiringOrder;
import io.millrace.query.internal.step.RowOrder;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds one SELECT's clauses, and adds their steps in the order in which they act. */
final class SelectPlanner {
    private final ScriptPlanner planner;
    private final Select select;
    private final FromClause from;
    private final SelectStream rows;
    private final Terms terms;
    private final boolean windowed;
    /** Whether the window is that of a table function, which may turn out not to be what GROUP BY groups by. */
    private final boolean triesTableWindow;

    private final long shiftNs;

    /** The entries of GROUP BY that are computed from the window alone. */
    private final Set<Term> bounds = new HashSet<>();

    /** Null for a global window too. */
    private @Nullable WindowClause window;

    private SelectList list;
    private final Set<Term> keys = new LinkedHashSet<>();
    private long operations;

    private SelectPlanner(ScriptPlanner planner, Select select, FromClause from, boolean triesTableWindow) {
        Expr.Call call = select.grouping().window();
        this.planner = planner;
        this.select = select;
        this.from = from;
        this.rows = from.rows();
        this.terms = rows.terms();
        this.triesTableWindow = triesTableWindow;
        this.windowed = triesTableWindow || select.grouping().hasWindow();
        this.window = triesTableWindow
                ? FlinkWindows.of(Objects.requireNonNull(select.source().windowing()), rows.options())
                : call == null ? null : WindowClause.of(call, rows.options());
        this.shiftNs = window == null ? 0 : TableWindows.offsetOfTimeNs(rows, window, from.kind());
        if (windowed) {
            TableWindows.offsetsNs(window == null ? null : window.size())
                    .forEach((name, offsetNs) -> terms.noteTime(bound(name), offsetNs));
            terms.window().noteCall(call);
        }
        if (triesTableWindow) {
            terms.window().becomeColumnsOf(select.source().qualifiers());
        }
        this.list = new SelectList(select, rows, Set.of(), windowed);
    }

    /** {@code isResult} marks the outermost SELECT, whose LIMIT ends the job. */
    static Relation plan(ScriptPlanner planner, Select select, boolean isResult) {
        if (select.matching().isPresent()) {
            FromClause input = FromClause.of(planner, select);
            return new PatternPlanner(input.rows(), select.matching().orElseThrow(), input.times())
                    .plan(input.kind(), input.declared());
        }
        boolean tries = TableWindows.mayAggregate(select);
        FromClause from = tries
                ? FromClause.of(planner, select, planner.tableOf(select.source()))
                : FromClause.of(planner, select);
        return new SelectPlanner(planner, select, from, tries).plan(isResult);
    }

    private Relation plan(boolean isResult) {
        Select.Tail tail = select.tail();
        Term where = condition(select.where(), Place.WHERE, "WHERE");
        List<Term> values = bindKeysAndList();
        Term trigger = condition(select.grouping().trigger(), Place.HAVING, "TRIGGER WHEN");
        Term having = condition(tail.having(), Place.HAVING, "HAVING");
        Term qualify = condition(tail.qualify(), Place.ORDER_BY, "QUALIFY");
        CommitPlanner commits = new CommitPlanner(
                select, rows, text -> Objects.requireNonNull(condition(text, Place.ORDER_BY, "COMMIT WHEN")));
        Term changed = list.changes().isEmpty() ? null : terms.any(list.changes(), select.span());
        List<Term> order = tail.order().stream()
                .map(entry -> counted(
                        list.entry(entry.expression(), binder(Place.ORDER_BY), "order"),
                        entry.expression().span()))
                .toList();
        List<Term> results = Stream.of(
                        values.stream(),
                        Stream.of(having, qualify, changed, trigger),
                        commits.conditions().stream(),
                        order.stream())
                .flatMap(part -> part)
                .filter(Objects::nonNull)
                .toList();
        if (triesTableWindow && !aggregatesWholeWindows(where, results)) {
            return new SelectPlanner(planner, select, FromClause.of(planner, select), false).plan(isResult);
        }
        settleWindow();
        commits.check(list, results, fires());
        Node start = rows.stream().node();
        rows.willNeed(Stream.of(from.unnests().stream(), Stream.ofNullable(where), keys.stream(), results.stream())
                .flatMap(part -> part)
                .toList());
        filterAndUnnest(where, results, commits);
        boolean isOverResults = rows.stream().replacesResults();
        if (fires()) {
            new WindowPlanner(select, rows, window, shiftNs, keys).aggregate(results, trigger);
        } else {
            running(results);
        }
        commits.add(results);
        filter("having", tail.having(), having);
        if (qualify != null) {
            AnalyticPlanner.supplyBeforeFilter(rows, qualify);
        }
        filter("qualify", tail.qualify(), qualify);
        if (changed != null) {
            rows.filter("changed", listSpan(), changed);
        }
        GraphStream stream = (fires() ? firings(values, order) : unwindowed(values, isResult)).asStatementSince(start);
        rows.labels().nameAfter(list);
        Set<Integer> nulls = nullsIn(values);
        // A running result is an update, even where its rows come from a file.
        boolean updates = !fires() && !aggregates(results).isEmpty();
        boolean canLeave = isOverResults
                || !tail.commits().isEmpty()
                || Stream.of(having, qualify, changed, select.distinct()).anyMatch(Objects::nonNull)
                || values.stream().anyMatch(value -> value.uses(Term.Source.SUPPLIED));
        return new Relation(
                stream,
                times(values),
                (updates || stream.node().has(Node.Trait.DISPLACED)) && from.kind() == Relation.Kind.LOADED_TABLE
                        ? Relation.Kind.LOADED_RESULTS
                        : from.kind(),
                from.declared(),
                nulls,
                updates && !canLeave && values.containsAll(keys)
                        ? keys.stream().map(values::indexOf).collect(Collectors.toSet())
                        : null);
    }

    private List<Term> bindKeysAndList() {
        bindKeys(list.values());
        // Bind the list again: keys can refer to its values, and its analytic functions are partitioned by the keys.
        if (!keys.isEmpty() && list.values().stream().anyMatch(value -> value.uses(Term.Source.SUPPLIED))) {
            list = new SelectList(select, rows, keys, windowed);
        }
        if (RankPlanner.noteBounds(select, rows, from.kind(), list, windowed, this::binder)) {
            list = new SelectList(select, rows, keys, windowed);
        }
        list.values().forEach(value -> counted(value, select.span()));
        return list.values();
    }

    private void filterAndUnnest(@Nullable Term where, List<Term> results, CommitPlanner commits) {
        // Filtering first saves unnesting a rejected row's array.
        boolean early = where != null && !where.uses(Term.Source.SUPPLIED);
        if (early) {
            where(Objects.requireNonNull(where), results);
        }
        from.unnest();
        if (where != null && !early) {
            if (aggregates(results).isEmpty() && !commits.conditions().isEmpty() && hasAnalytic(where)) {
                AnalyticPlanner.supply(rows, List.of(where));
                commits.add(results);
            }
            where(where, results);
        }
    }

    /** Groups by an earlier window's bound are a window too. It refuses a FILL that has none to fill. */
    private void settleWindow() {
        if (!windowed
                && keys.stream().anyMatch(this::closesGroups)
                && !rows.stream().replacesResults()) {
            window = WindowClause.INSTANT;
        }
        Stream.ofNullable(select.tail().fill()).forEach(fill -> FillPlanner.gridOf(window, rows, fill));
    }

    /** Whether its results come when a window fires: its own, or an earlier one that it groups by. */
    private boolean fires() {
        return windowed || window != null;
    }

    private boolean aggregatesWholeWindows(@Nullable Term where, List<Term> results) {
        List<Term> ofRows = Stream.of(
                        Stream.ofNullable(where), keys.stream(), TermWalker.argumentsOf(aggregates(results)).stream())
                .flatMap(part -> part)
                .toList();
        return TableWindows.aggregatesWhole(select, rows, Objects.requireNonNull(window), keys, bounds, ofRows);
    }

    private boolean closesGroups(Term value) {
        return value.operation() instanceof Operation.Input input
                && from.times().stream()
                        .anyMatch(time -> time.closesGroups()
                                && time.index() == input.field().index());
    }

    private void bindKeys(List<Term> values) {
        for (Expr key : select.grouping().keys()) {
            Term term = counted(list.entry(key, binder(Place.GROUP_BY), "group"), key.span());
            if (term.uses(Term.Source.AGGREGATE)
                    || (!triesTableWindow && term.uses(Term.Source.WINDOW) && term.uses(Term.Source.INPUT))) {
                throw new ValidationException(
                        key.span(),
                        key.span().brief()
                                + " is a result of the group, so it can't be a key: remove it from GROUP BY");
            }
            addKey(term);
        }
        if (select.grouping().byAll()) {
            values.stream()
                    .filter(value -> !value.uses(Term.Source.AGGREGATE))
                    .filter(value -> value.uses(Term.Source.WINDOW) ? triesTableWindow : value.uses(Term.Source.INPUT))
                    .forEach(this::addKey);
        }
    }

    /** Each window is a group of its own already. */
    private void addKey(Term key) {
        (key.uses(Term.Source.WINDOW) && !key.uses(Term.Source.INPUT) ? bounds : keys).add(key);
    }

    /**
     * If the condition has an analytic function, all analytic functions run before the filter, and so see the rows that
     * it rejects.
     */
    private void where(Term condition, List<Term> results) {
        if (hasAnalytic(condition)) {
            List<Term> ofRows = Stream.of(
                            List.of(condition), keys, fires() ? TermWalker.argumentsOf(aggregates(results)) : results)
                    .flatMap(Collection::stream)
                    .toList();
            AnalyticPlanner.supply(rows, TermWalker.outermost(ofRows, rows::has, SelectPlanner::isAnalytic));
        }
        rows.filter("where", Objects.requireNonNull(select.where()).span(), condition);
    }

    private boolean hasAnalytic(Term condition) {
        return !TermWalker.outermost(List.of(condition), rows::has, SelectPlanner::isAnalytic)
                .isEmpty();
    }

    private static boolean isAnalytic(Term term) {
        return term.operation() instanceof Operation.Supplied
                && !(term.operation() instanceof Operation.Stamp
                        || term.operation() instanceof Operation.Rules
                        || term.operation() instanceof Operation.Unnest)
                && !term.uses(Term.Source.AGGREGATE);
    }

    /** Appends its key's running results to each row. With keys and no aggregate, only each key's first row passes. */
    private void running(List<Term> results) {
        List<Term> aggregates = aggregates(results);
        AnalyticPlanner.supply(
                rows,
                Stream.concat(keys.stream(), TermWalker.argumentsOf(aggregates).stream())
                        .toList());
        if (!aggregates.isEmpty()) {
            ValidationException.at(aggregates.get(0).span(), () -> AnalyticPlanner.grouped(rows, keys, aggregates));
        } else if (!keys.isEmpty()) {
            rows.widen(LimitPlanner.firstOfEach(rows.expiring(rows.keyBy(List.copyOf(keys)))), List.of());
        }
    }

    private GraphStream unwindowed(List<Term> values, boolean isResult) {
        Select.Tail tail = select.tail();
        if (!tail.order().isEmpty()) {
            throw new ValidationException(
                    tail.order().get(0).expression().span(),
                    "ORDER BY sorts the results of one window, and this SELECT has none: add one, such as GROUP BY TumblingWindow('1m'), or leave it out");
        }
        GraphStream stream = selected(
                select.distinct() == null
                        ? values
                        : values.stream().map(terms::asKey).toList(),
                list.schema());
        if (select.distinct() != null) {
            GraphKeyedStream all = stream.keyBy(
                    stream.schema().fields().stream().map(Field::name).toArray(String[]::new));
            stream = LimitPlanner.firstOfEach(rows.expiring(rows.partitioned(all, true)));
        }
        return tail.limit() == null ? stream : LimitPlanner.firstRows(stream, tail.limit(), isResult);
    }

    private GraphStream firings(List<Term> values, List<Term> order) {
        IntStream.range(0, order.size())
                .forEach(i -> Terms.refuseTokens(
                        order.get(i),
                        "ORDER BY",
                        select.tail().order().get(i).expression().span()));
        Select.Limit limit = select.tail().limit();
        Schema output = list.schema();
        boolean arranges = select.distinct() != null || !order.isEmpty() || limit != null;
        boolean oneRow = (window == null || !window.ofTime())
                && TermWalker.outermost(values, rows::has, term -> term.operation() instanceof Operation.Unnest)
                        .isEmpty();
        if (!arranges || (oneRow && (limit == null || limit.rows() > 0))) {
            return selected(values, output);
        }
        if (!oneRow && (window == null || !window.ofTime())) {
            throw ValidationException.unsupported(
                    select.span(),
                    "DISTINCT, ORDER BY or LIMIT over unnest in a window that rows fire",
                    "use a window of time");
        }
        List<Term> hidden =
                Stream.concat(order.stream(), Stream.of(bound(Window.END))).toList();
        Schema wider = GeneratedNames.widened(output, hidden);
        Column[] columns = Column.allOf(wider);
        List<RowOrder.Key> by = IntStream.range(0, order.size())
                .mapToObj(i -> new RowOrder.Key(
                        columns[values.size() + i],
                        select.tail().order().get(i).descending(),
                        select.tail().order().get(i).nullsFirst()))
                .toList();
        State<ListState> state = State.list("firing", wider);
        long most = limit == null ? Long.MAX_VALUE : limit.rows();
        Supplier<KeyedFunction> functions =
                () -> new FiringOrder(state, wider, output, select.distinct() != null, by, most);
        String detail = Stream.of(
                        select.distinct() == null ? "" : "DISTINCT",
                        order.isEmpty() ? "" : "ORDER BY " + GeneratedNames.detail(GeneratedNames.text(order)),
                        limit == null ? "" : "LIMIT " + most)
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(" "));
        return selected(Stream.concat(values.stream(), hidden.stream()).toList(), wider)
                .keyBy(columns[columns.length - 1].name())
                .process(new CompiledProcess("order", "", output, functions, List.of(state), false, false), detail);
    }

    /** The columns that hold their row's time. After a window, only the window's bounds do. */
    private List<Relation.TimeColumn> times(List<Term> values) {
        List<Relation.TimeColumn> times = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            Term value = values.get(i);
            Long offsetNs = terms.timeOffsetNs(value);
            if (offsetNs != null && windowed == value.uses(Term.Source.WINDOW)) {
                boolean closes = windowed ? window != null && window.time() != null : closesGroups(value);
                times.add(new Relation.TimeColumn(i, List.of(), offsetNs, terms.epochUnit(value), closes));
            }
            for (Relation.TimeColumn time : windowed ? List.<Relation.TimeColumn>of() : from.times()) {
                if (!time.path().isEmpty()
                        && value.operation() instanceof Operation.Input input
                        && input.field().index() == time.index()) {
                    times.add(new Relation.TimeColumn(i, time.path(), time.offsetNs(), time.unit()));
                }
            }
        }
        return times;
    }

    private GraphStream selected(List<Term> values, Schema output) {
        return rows.select(GeneratedNames.detail("SELECT", listSpan()), values, output);
    }

    private Span listSpan() {
        return select.items()
                .get(0)
                .span()
                .through(select.items().get(select.items().size() - 1).span());
    }

    private void filter(String kind, @Nullable Expr written, @Nullable Term condition) {
        if (written != null && condition != null) {
            rows.filter(kind, written.span(), condition);
        }
    }

    static List<Term> aggregates(List<Term> results) {
        return TermWalker.outermost(
                results,
                term -> !term.uses(Term.Source.AGGREGATE),
                term -> term.operation() instanceof Operation.Aggregation);
    }

    private static Set<Integer> nullsIn(List<Term> values) {
        return IntStream.range(0, values.size())
                .filter(i -> values.get(i).isNullConstant())
                .boxed()
                .collect(Collectors.toSet());
    }

    private Term bound(String name) {
        return terms.window().of(name);
    }

    private @Nullable Term condition(@Nullable Expr expression, Place place, String clause) {
        return expression == null ? null : counted(binder(place).condition(expression, clause), expression.span());
    }

    private Binder binder(Place place) {
        return rows.binder(new Scope(place, rows.fields(), list.aliases(), keys, windowed));
    }

    private Term counted(Term term, Span span) {
        operations += term.size();
        Terms.checkSize(operations, span);
        return term;
    }
}
