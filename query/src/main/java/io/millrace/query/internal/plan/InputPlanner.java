package io.millrace.query.internal.plan;

import io.millrace.engine.EventTime;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.engine.Source;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.table.TableSource;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.Window;
import io.millrace.query.internal.relation.Relation;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.ComputedTime;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.InputRemedies;
import io.millrace.query.internal.script.QueryOptions;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.KeptDigits;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds a script's inputs to a pipeline, or finds them there. */
public final class InputPlanner {
    private InputPlanner() {}

    static Relation plan(@Nullable Pipeline pipeline, CheckedScript script, InputDeclaration read, InputBinding feed) {
        return plan(pipeline, read.name(), script, read, feed);
    }

    /** {@code name} is the input's in the pipeline, if it has to be added. */
    public static Relation plan(
            @Nullable Pipeline pipeline, String name, CheckedScript script, InputDeclaration read, InputBinding feed) {
        read.columns().ifPresent(columns -> checkColumns(read, columns, feed.schema()));
        boolean isTable = feed.isTable() || read.isDeclaredTable();
        if (isTable && !read.canBeTable()) {
            throw new ValidationException(
                    read.span(),
                    Span.quote(read.name()) + " is a table, which can only be joined to",
                    InputRemedies.STREAM.advise("give it with"));
        }
        RowStream given = feed.stream();
        Optional<Identifier> option = isTable
                ? Optional.empty()
                : read.hasImpliedTime()
                        ? read.options().firstOfEventTime(QueryOptions.Key.TIMESTAMP)
                        : read.options().firstOfEventTime();
        if (given != null && option.isPresent()) {
            throw new ValidationException(
                    option.get().span(),
                    "WITH can't set the time of a stream that exists already: remove it, and give the stream's input an EventTime");
        }
        if (given != null
                && read.asksForProcessingTime()
                && !isTable
                && GraphStream.of(given).node().isTimed()) {
            throw new ValidationException(
                    read.span(),
                    Span.quote(read.name()) + " exists already, with event time: remove TIMESTAMP, or that EventTime");
        }
        GraphStream stream = GraphStream.of(
                given != null ? given : add(Objects.requireNonNull(pipeline), name, script, read, feed, isTable));
        Relation.Kind kind = !isTable
                ? Relation.Kind.STREAM
                : feed.source() == null || stream.node().has(Node.Trait.CHANGES)
                        ? Relation.Kind.TABLE
                        : Relation.Kind.LOADED_TABLE;
        return new Relation(stream, timesOf(stream.node()), kind, read.own(), Set.of());
    }

    private static RowStream add(
            Pipeline pipeline,
            String name,
            CheckedScript script,
            InputDeclaration read,
            InputBinding feed,
            boolean isTable) {
        Schema whole = ValidationException.at(read.span(), feed.schema()::withKeptDigits);
        Optional<ComputedTime> computed = isTable ? Optional.empty() : ComputedTime.of(script, read, whole);
        EventTime time = computed.isPresent()
                ? TimePlanner.eventTime(computed.get(), read, whole)
                : isTable || script.impliedTimes().isPlainOrder(read, feed.schema())
                        ? null
                        : read.options().eventTime(name, feed.schema());
        Source source = feed.source();
        try {
            if (source == null) {
                return time == null ? pipeline.input(name, feed.schema()) : pipeline.input(name, feed.schema(), time);
            }
            return isTable
                    ? pipeline.table(name, TableSource.of(source))
                    : time == null ? pipeline.input(name, source) : pipeline.input(name, source, time);
        } catch (InvalidPipelineException e) {
            throw new ValidationException(read.span(), "the input can't be added, since " + e.getMessage());
        }
    }

    public static void checkColumns(InputDeclaration read, Schema columns, Schema actual) {
        for (Field column : columns.fields()) {
            Optional<FieldType> type = actual.find(column.name()).map(Field::type);
            if (!type.equals(Optional.of(column.type()))) {
                throw new ValidationException(
                        read.span(),
                        Span.quote(read.name()) + " declares " + Span.quote(column.name()) + " as " + column.type()
                                + ", but its rows have "
                                + type.map(FieldType::toString).orElse("no such field") + ": make the two agree");
            }
            for (KeptDigits digits : column.type().keptDigits()) {
                if (!type.orElseThrow().keptDigits().contains(digits)) {
                    throw new ValidationException(
                            read.span(),
                            Span.quote(read.name()) + " declares " + Span.quote(column.name()) + " with " + digits
                                    + ", but the schema of its rows doesn't: make the two agree");
                }
            }
        }
    }

    /**
     * Finds the stream's time column. A program's own steps are assumed to keep a field with the time's name and type
     * unchanged, unless they delay rows.
     */
    private static List<Relation.TimeColumn> timesOf(Node node) {
        for (Node root : node.has(Node.Trait.DELAYED) || node.roots().size() > 1 ? Set.<Node>of() : node.roots()) {
            TimeSpec time = root instanceof InputNode input ? input.time() : null;
            if (time != null && time.formula() != null) {
                return List.of();
            }
            if (time != null) {
                Field field = time.root(root.schema());
                return node
                        .schema()
                        .find(field.name())
                        .filter(kept -> kept.type().equals(field.type()))
                        .stream()
                        .map(kept -> new Relation.TimeColumn(kept.index(), time.path(root.schema()), 0, time.unit()))
                        .toList();
            }
        }
        return node
                .schema()
                .find(Window.END)
                .filter(end -> node.has(Node.Trait.DELAYED) && end.type().equals(FieldType.TIMESTAMP))
                .stream()
                .map(end -> new Relation.TimeColumn(end.index(), List.of(), 1, null))
                .toList();
    }
}
