package io.millrace.pipelines.internal.assembly;

import io.millrace.engine.Pipeline;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.table.TableSource;
import io.millrace.query.internal.mask.ClearLiterals;
import io.millrace.query.internal.mask.TextEdit;
import io.millrace.query.internal.plan.InputPlanner;
import io.millrace.query.internal.plan.MaskedScript;
import io.millrace.query.internal.plan.ScriptPlanner;
import io.millrace.query.internal.relation.LateRows;
import io.millrace.query.internal.relation.Relation;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.QueryOptions;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.query.internal.step.MaterializedView;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts a pipeline together from inputs, queries, views and sinks, and keeps the list of those, by which a journal can make it again. The
 * steps of a part are named {@code PART/KIND}. One thread owns it.
 */
public final class Assembly {
    /** Stands before a number at the end of a table's name. Each step that takes that table's rows gets the same ending, and so has no state from another load. */
    public static final String LOAD_MARK = "@";

    private final Pipeline pipeline;
    private final QueryTuning tuning;
    private final boolean hasOwnNames;
    private final LateRows lateRows = new LateRows();
    private final List<Blueprint.Line> lines = new ArrayList<>();
    private @Nullable Graph graph;
    private boolean refusesClearLiterals;

    /** {@code hasOwnNames} is false where the parts are numbered by their place, as a pipe's are, so that a name says nothing of state. */
    public Assembly(Pipeline pipeline, QueryTuning tuning, boolean hasOwnNames) {
        this.hasOwnNames = hasOwnNames;
        this.pipeline = pipeline;
        this.tuning = tuning;
    }

    /** For a host that stores the user's own text, where a journal has the queries with tokens in them. */
    public void refuseClearLiterals() {
        refusesClearLiterals = true;
    }

    /** Adds a stream. The script is {@code SELECT *} from it, with the options of its time. */
    public AssemblyNode stream(CheckedScript script, InputBinding feed, @Nullable Double rowsPerSecond) {
        InputDeclaration read = script.reads().get(0);
        return add(
                new Blueprint.Line(Blueprint.Op.STREAM, read.name(), script.sql(), List.of()),
                input(read.name(), script, read, feed, rowsPerSecond));
    }

    /** Adds a stream whose time a later query computes. It is that query's input of this index. */
    public AssemblyNode streamTimedBy(
            String name, CheckedScript query, int index, InputBinding feed, @Nullable Double rowsPerSecond) {
        Relation rows = input(name, query, query.reads().get(index), feed, rowsPerSecond);
        return add(new Blueprint.Line(Blueprint.Op.TIMED_STREAM, name, index + " " + query.sql(), List.of()), rows);
    }

    private Relation input(
            String name,
            CheckedScript script,
            InputDeclaration read,
            InputBinding feed,
            @Nullable Double rowsPerSecond) {
        Relation input = InputPlanner.plan(pipeline, name, script, read, feed);
        graph = input.stream().graph();
        Double rate = rowsPerSecond != null ? rowsPerSecond : tuning.rowsPerSecond();
        return rate == null
                ? input
                : named(name, () -> input.with(GraphStream.of(input.stream().rateLimit(rate))));
    }

    /** Adds a table, which is read to its end first. */
    public AssemblyNode table(String name, Source source) {
        GraphStream rows = GraphStream.of(pipeline.table(name, TableSource.of(source)));
        graph = rows.graph();
        return add(
                new Blueprint.Line(Blueprint.Op.TABLE, name, "", List.of()),
                new Relation(
                        rows,
                        List.of(),
                        rows.node().has(Node.Trait.CHANGES) ? Relation.Kind.TABLE : Relation.Kind.LOADED_TABLE,
                        QueryOptions.NONE,
                        Set.of()));
    }

    /** Adds a query, with a part for each of its reads in order. Only one that all results pass through may end the job at its LIMIT. */
    public AssemblyNode query(String name, CheckedScript script, List<AssemblyNode> reads, boolean endsJob) {
        Map<InputDeclaration, Relation> given = new HashMap<>();
        for (int i = 0; i < reads.size(); i++) {
            InputDeclaration read = script.reads().get(i);
            Schema actual = reads.get(i).schema();
            read.columns().ifPresent(columns -> InputPlanner.checkColumns(read, columns, actual));
            Relation rows = reads.get(i).relation;
            given.put(
                    read,
                    new Relation(
                            rows.stream(),
                            rows.times(),
                            read.isDeclaredTable() && !rows.isTable() ? Relation.Kind.TABLE : rows.kind(),
                            read.own().over(rows.declared()),
                            rows.nulls(),
                            rows.groupKey()));
        }
        MaskedScript masked = ScriptPlanner.masked(script, tuning, given);
        takeEdits(script, masked);
        return add(
                new Blueprint.Line(
                        endsJob ? Blueprint.Op.LAST_QUERY : Blueprint.Op.QUERY,
                        name,
                        masked.script().sql(),
                        reads.stream().map(part -> part.line).toList()),
                named(
                        name,
                        () -> ScriptPlanner.part(masked.script(), tuning, lateRows, masked.rebind(given), endsJob)));
    }

    /** A stream that the query times has its text too. */
    private void takeEdits(CheckedScript written, MaskedScript masked) {
        List<TextEdit> literals = masked.edits().stream()
                .filter(edit -> ClearLiterals.tokensIn(edit.text()).findAny().isPresent())
                .toList();
        if (refusesClearLiterals && !literals.isEmpty()) {
            throw new ValidationException(
                    Span.of(
                            written.sql(),
                            literals.get(0).start(),
                            literals.get(0).end()),
                    "this is a masked field's value, and the file would be stored with it: write "
                            + literals.stream().map(TextEdit::text).collect(Collectors.joining(", "))
                            + (literals.size() == 1 ? " in its place" : " for it and those that follow")
                            + ", or look the values up in a table");
        }
        lines.replaceAll(line -> line.op() == Blueprint.Op.TIMED_STREAM
                        && line.text().split(" ", 2)[1].equals(written.sql())
                ? new Blueprint.Line(
                        line.op(),
                        line.name(),
                        line.text().split(" ", 2)[0] + " " + masked.script().sql(),
                        line.from())
                : line);
    }

    public AssemblyNode view(String name, AssemblyNode from, MaterializedView.Spec spec) {
        Relation rows = from.relation;
        Relation view = named(
                name,
                () -> new Relation(
                        MaterializedView.after(rows.stream(), spec),
                        spec.counts() ? List.of() : rows.times(),
                        Relation.Kind.STREAM,
                        rows.declared(),
                        Set.of()));
        if (spec.windowNs() > 0 && !MaterializedView.followsChanges(rows.stream())) {
            lateRows.add(view.stream(), 0, from.schema().fields().size(), Span.whole(name));
        }
        return add(new Blueprint.Line(Blueprint.Op.VIEW, name, spec.toText(), List.of(from.line)), view);
    }

    /** Gives the rows as the sink gets them, which for a table's changes say what each does. */
    public AssemblyNode sink(String name, AssemblyNode from, Sink sink) {
        GraphStream rows = from.relation.stream();
        rows.to(name, sink);
        Node taken = rows.graph().nodes().stream()
                .filter(step -> step.name().equals(name))
                .findFirst()
                .orElseThrow()
                .upstream()
                .get(0);
        return add(
                new Blueprint.Line(Blueprint.Op.SINK, name, "", List.of(from.line)),
                from.relation.with(new GraphStream(rows.graph(), taken)));
    }

    /** Gives the graph, once every part is there. */
    public Graph finish() {
        Graph whole = Objects.requireNonNull(graph, "there is no input");
        Stream.ofNullable(tuning.lateRows()).forEach(sink -> lateRows.sendTo(whole, sink));
        whole.noteQuery(Blueprint.write(lines), Blueprint::nodesOf);
        return whole;
    }

    private AssemblyNode add(Blueprint.Line line, Relation relation) {
        lines.add(line);
        return new AssemblyNode(lines.size() - 1, relation);
    }

    private Relation named(String part, Supplier<Relation> steps) {
        Graph whole = Objects.requireNonNull(graph);
        int before = whole.nodes().size();
        Relation relation = whole.addNoting(
                step -> hasOwnNames ? step.inNode(part) : step.inView(""), () -> whole.addAll(0, steps));
        whole.nodes().stream()
                .skip(before)
                .forEach(step -> whole.rename(
                        step, whole.freeName(part + "/" + step.name().replaceFirst("-\\d+$", "") + loadOf(step))));
        return relation;
    }

    private static String loadOf(Node step) {
        return step.upstream().stream()
                .filter(rows ->
                        rows.roots().stream().allMatch(root -> root instanceof InputNode input && input.loadsFirst()))
                .map(rows -> rows.roots().iterator().next().name().split("/", 2))
                .filter(parts -> parts.length == 2)
                .map(parts -> parts[1])
                .findFirst()
                .orElse("");
    }
}
