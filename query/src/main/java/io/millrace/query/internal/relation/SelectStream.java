package io.millrace.query.internal.relation;

import io.millrace.engine.internal.fluent.GraphCommit;
import io.millrace.engine.internal.fluent.GraphKeyedStream;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.FieldScope;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.codegen.Programs;
import io.millrace.query.internal.codegen.TermLayout;
import io.millrace.query.internal.script.QueryOptions;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One SELECT's stream as its steps are added, and where its terms lie in that stream's rows. */
public final class SelectStream {
    private final PlanContext planner;
    private final QueryOptions options;
    private final Terms terms;
    private final List<Term> later = new ArrayList<>();
    private final Map<Node, List<Term>> keptBySteps = new LinkedHashMap<>();
    private final StepLabels labels = new StepLabels();
    private FieldScope fields;
    private GraphStream stream;
    private TermLayout layout;

    /** How many of a row's first fields it arrived with, before this SELECT added any. */
    private int ownFields;

    private boolean isInOrderOfTime;
    private boolean isOfTimeWindows;

    /** The time that each row is to get once its arrays are unnested. */
    private @Nullable OwnTime ownTime;

    private record OwnTime(Term term, Identifier name) {}

    public SelectStream(PlanContext planner, GraphStream stream, FieldScope fields, QueryOptions options) {
        this.planner = planner;
        this.options = options;
        this.terms = new Terms(options.zone(), planner.tuning().hasDoubleExtremes());
        terms.collectClearLiteralsIn(planner.script().clearLiterals());
        terms.noteCountingCalls(
                call -> planner.tuning().hasOrderCheckOf(GeneratedNames.detail(call.text()), call.brief()));
        terms.findGeoIpFilesBy(() -> {
            planner.tuning().geoIp().files().forEach(stream.graph()::noteFile);
            return planner.tuning().geoIp();
        });
        this.fields = fields;
        this.stream = stream;
        this.layout = TermLayout.of(stream.schema(), options.zone());
        this.ownFields = stream.schema().fields().size();
    }

    /** The stream of one relation. {@code origin} may be null if no name will be bound. */
    public static SelectStream of(
            PlanContext planner,
            Relation relation,
            FieldScope.@Nullable Origin origin,
            QueryOptions options,
            Span span) {
        Schema schema = relation.stream().schema();
        SelectStream rows = new SelectStream(
                planner,
                relation.stream(),
                new FieldScope(Stream.ofNullable(origin).toList(), schema, null),
                options);
        relation.times()
                .forEach(time ->
                        rows.noteTime(time, rows.terms.input(schema.fields().get(time.index()), span)));
        return rows;
    }

    public PlanContext planner() {
        return planner;
    }

    public QueryOptions options() {
        return options;
    }

    public Terms terms() {
        return terms;
    }

    public FieldScope fields() {
        return fields;
    }

    public GraphStream stream() {
        return stream;
    }

    public TermLayout layout() {
        return layout;
    }

    public StepLabels labels() {
        return labels;
    }

    public int ownFields() {
        return ownFields;
    }

    public Binder binder(Scope.Place place) {
        return binder(Scope.of(place, fields));
    }

    public Binder binder(Scope scope) {
        return new Binder(terms, planner.script().functions(), scope);
    }

    public void addOrigin(FieldScope.Origin origin) {
        fields = new FieldScope(
                Stream.concat(fields.origins().stream(), Stream.of(origin)).toList(), fields.row(), null);
    }

    /** Lets expressions know a time column, both as it is and as a TIMESTAMP. */
    public void noteTime(Relation.TimeColumn time, Term column) {
        Binder binder = binder(Scope.Place.FROM);
        Operand value = new Operand(binder.path(new Operand(column, column.span()), time.path()), column.span());
        if (time.unit() != null && value.term().kind() != FieldType.Kind.TIMESTAMP) {
            terms.noteEpoch(value.term(), time.unit());
        }
        terms.noteTime(value.term(), time.offsetNs());
        terms.noteTime(binder.conversions().toTimestamp(value, "the time", column.span()), time.offsetNs());
    }

    /** Lets expressions know that a value is its row's time. Returns it as a TIMESTAMP. */
    public Term noteTime(Term value, @Nullable TimeUnit unit) {
        noteTime(new Relation.TimeColumn(0, List.of(), 0, unit), value);
        return binder(Scope.Place.FROM)
                .conversions()
                .toTimestamp(new Operand(value, value.span()), "the time", value.span());
    }

    public void willRetime(Term time, Identifier name) {
        ownTime = new OwnTime(time, name);
    }

    /** Gives each row its own time, if so far it has had the least of its array's. */
    public void retime() {
        OwnTime time = ownTime;
        if (time != null) {
            AnalyticPlanner.supply(this, List.of(time.term));
            stream = stream.retime(
                    GeneratedNames.detail("each at its own " + time.name.text()),
                    TimeCompiler.compile(time.name, time.term, layout));
            ownTime = null;
        }
    }

    /** Declares the terms that later steps will read. */
    public void willNeed(Collection<Term> wanted) {
        later.clear();
        later.addAll(wanted);
        if (ownTime != null) {
            later.add(ownTime.term);
        }
    }

    public List<Term> later() {
        return later;
    }

    public boolean has(Term term) {
        return layout.find(term) != null;
    }

    public void filter(String kind, Span span, Term condition) {
        AnalyticPlanner.supply(this, List.of(condition));
        stream = stream.filter(
                        kind,
                        GeneratedNames.detail(kind.toUpperCase(Locale.ROOT), span),
                        Programs.predicate(condition, layout))
                .failing(canFail(List.of(condition)))
                .noting(meaning(List.of(condition)));
        later.remove(condition);
    }

    /** Adds a step that lets these earlier ones keep a row only if the condition is TRUE. */
    void commit(Span span, Term condition, Collection<Node> steps) {
        stream = GraphCommit.add(
                        stream, GeneratedNames.detail(span.text()), Programs.predicate(condition, layout), steps)
                .noting(meaning(List.of(condition)));
    }

    /** Notes the terms that the last step has added and keeps state for. */
    void noteKept(List<Term> kept) {
        keptBySteps.put(stream.node(), kept);
    }

    Map<Node, List<Term>> keptBySteps() {
        return keptBySteps;
    }

    /** Projects the stream to these values. It adds no step if the rows are already exactly those. */
    public GraphStream select(String detail, List<Term> values, Schema output) {
        AnalyticPlanner.supply(this, values);
        terms.usersCode().forEach(code -> stream.graph().note(code, "function"));
        boolean same = output.equals(stream.schema())
                && IntStream.range(0, values.size())
                        .allMatch(i -> Column.of(output.fields().get(i)).equals(layout.find(values.get(i))));
        return same
                ? stream
                : stream.map("select", detail, output, Programs.mapper(values, output, layout))
                        .failing(canFail(values))
                        .noting(meaning(values))
                        .noting(formulas().of(values, output));
    }

    /**
     * Keys the stream by some terms. An expression is first added as a field, and so is JSON, whose {@code null} must
     * become NULL.
     */
    public GraphKeyedStream keyBy(List<Term> keys) {
        AnalyticPlanner.supply(this, keys);
        List<Term> missing = keys.stream()
                .distinct()
                .filter(key -> !has(key) || key.kind() == FieldType.Kind.JSON)
                .toList();
        if (!missing.isEmpty()) {
            addKeys(missing);
        }
        return partitioned(
                stream.keyBy(keys.stream()
                        .map(key -> Objects.requireNonNull(layout.find(key)).name())
                        .distinct()
                        .toArray(String[]::new)),
                !keys.isEmpty());
    }

    /** Adds a field for each of these terms that has none. */
    void addFields(List<Term> values) {
        List<Term> missing =
                values.stream().distinct().filter(value -> !has(value)).toList();
        if (!missing.isEmpty()) {
            addKeys(missing);
        }
    }

    /** Like {@link #keyBy}, for a join, where even a repeated key needs a field of its own. */
    public GraphKeyedStream keyByEach(List<Term> keys) {
        if (Set.copyOf(keys).size() == keys.size()) {
            return keyBy(keys);
        }
        addKeys(keys);
        List<Field> all = stream.schema().fields();
        return partitioned(
                stream.keyBy(all.subList(all.size() - keys.size(), all.size()).stream()
                        .map(Field::name)
                        .toArray(String[]::new)),
                true);
    }

    /** A selector for these keys, in rows that start with the current fields. */
    KeySelector keyingIn(Schema wider, Collection<Term> keys) {
        if (keys.stream().allMatch(key -> has(key) && key.kind() != FieldType.Kind.JSON)) {
            return new KeySelector(
                    wider,
                    keys.stream()
                            .map(key -> Objects.requireNonNull(layout.find(key)).name())
                            .distinct()
                            .toList());
        }
        Schema schema = GeneratedNames.schemaOf(List.copyOf(keys));
        return new KeySelector(
                schema,
                schema.fields().stream().map(Field::name).toList(),
                Programs.mapper(
                        keys.stream().map(terms::asKey).toList(),
                        schema,
                        new TermLayout(wider, layout.hasInput(), layout.given(), null, layout.zone())));
    }

    /** Reorders the stream by time, once. Later steps need that order within each of these keys. */
    public SelectStream inOrderOfTime(List<List<Term>> keys, boolean awaitsTies) {
        if (!isInOrderOfTime) {
            isInOrderOfTime = true;
            stream = expiring(stream.keyBy())
                    .inOrderOfTime(
                            keys.stream()
                                    .map(each -> keyingIn(stream.schema(), each))
                                    .toList(),
                            awaitsTies);
        }
        return this;
    }

    /** Notes that the rows are now the results of windows of time. No earlier buffer has gathered their ties. */
    public void noteTimeWindows() {
        isOfTimeWindows = true;
        isInOrderOfTime = false;
    }

    boolean isOfTimeWindows() {
        return isOfTimeWindows;
    }

    /** Makes these aggregates of each row those of the last row of its key and time. */
    void shareAmongPeers(List<Term> aggregates, List<Term> keys) {
        stream = stream.withResultsOfPeers(
                keyingIn(stream.schema(), keys),
                aggregates.stream()
                        .map(term -> Objects.requireNonNull(layout.find(term)))
                        .distinct()
                        .toList());
    }

    /** Applies the query's partition count to a step that has keys. */
    public GraphKeyedStream partitioned(GraphKeyedStream keys, boolean hasKeys) {
        return hasKeys ? keys.partitions(planner.tuning().partitions()) : keys;
    }

    /** Applies STATETTL to a step whose keys would otherwise stay for ever. */
    public GraphKeyedStream expiring(GraphKeyedStream keys) {
        return options.positive(QueryOptions.Key.STATETTL).map(keys::stateTtl).orElse(keys);
    }

    /** Continues with a stream whose rows have these terms after the current fields. */
    public void widen(GraphStream next, List<Term> added) {
        Map<Term, Integer> given = new HashMap<>();
        for (int i = 0; i < added.size(); i++) {
            given.put(added.get(i), stream.schema().fields().size() + i);
        }
        widen(next, given);
    }

    public void widen(GraphStream next, Map<Term, Integer> added) {
        Map<Term, Integer> given = new HashMap<>(layout.given());
        given.putAll(added);
        if (!added.isEmpty()) {
            labels.note(
                    next.node(),
                    added,
                    layout.given().values().stream()
                            .filter(position -> position >= ownFields)
                            .toList());
        }
        stream = added.isEmpty() ? next : next.noting(formulas().of(added, next.schema()));
        layout = new TermLayout(next.schema(), layout.hasInput(), given, null, layout.zone());
    }

    /** Continues with a stream whose rows hold these terms, and none of the current fields. */
    public void replace(GraphStream next, Map<Term, Integer> given) {
        labels.note(next.node(), given, List.of());
        stream = next.noting(formulas().of(given, next.schema()));
        layout = TermLayout.of(next.schema(), given, layout.zone());
        ownFields = next.schema().fields().size();
    }

    public FieldFormulas formulas() {
        return new FieldFormulas(terms, layout);
    }

    /** A step's definition is cut short, and leaves out what its aliases stand for. */
    UnaryOperator<Provenance> meaning(List<Term> computed) {
        return step ->
                step.meaning(computed.stream().map(terms::meaning).distinct().collect(Collectors.joining(", ")));
    }

    private void addKeys(List<Term> added) {
        Schema output = GeneratedNames.widened(stream.schema(), added);
        List<Term> values = new ArrayList<>();
        stream.schema()
                .fields()
                .forEach(field -> values.add(terms.of(
                        new Operation.Position(field.index()),
                        field.type(),
                        added.get(0).span())));
        added.forEach(key -> values.add(terms.asKey(key)));
        widen(
                stream.map(
                                "key",
                                GeneratedNames.detail(GeneratedNames.text(added)),
                                output,
                                Programs.mapper(values, output, layout))
                        .noting(meaning(added)),
                added);
    }

    /** Only a plain comparison is known never to. */
    boolean canFail(List<Term> values) {
        return !TermWalker.outermost(
                        values,
                        this::has,
                        term -> term.operation() instanceof Operation.UserFunction
                                || (term.operation() instanceof Operation.Formula formula
                                        && (term.kind() != FieldType.Kind.BOOLEAN || formula.hasErrorsOfItsOwn())))
                .isEmpty();
    }
}
