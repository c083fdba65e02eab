package io.millrace.query.internal.plan;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.tooling.DatedSource;
import io.millrace.engine.tooling.DatedSource.TimeColumn;
import io.millrace.operators.internal.automaton.MatchRules;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.spec.AnalyticSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import io.millrace.query.internal.relation.Relation;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.step.MaterializedView;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A time-based step over a file whose time column the query doesn't name. Read at full speed, all the file's rows would
 * fall in the same moment of today. Immutable.
 *
 * @param what the step, as a message calls it
 */
public record UnstatedTime(Node step, String what, TimeColumn column) {
    private static final String WHOLE_TIME = "event_time";
    private static final String SOME_DAY = "'2000-01-01'";
    private static final Map<TimeUnit, String> UNITS = Map.of(
            TimeUnit.SECONDS,
            "s",
            TimeUnit.MILLISECONDS,
            "ms",
            TimeUnit.MICROSECONDS,
            "us",
            TimeUnit.NANOSECONDS,
            "ns");

    /** The first such step over an input, which is not paced and has not asked for processing time. */
    public static Optional<UnstatedTime> over(Node input, Graph graph) {
        if (!(input instanceof InputNode node && node.source() instanceof DatedSource source)
                || node.isTimed()
                || node.loadsFirst()) {
            return Optional.empty();
        }
        for (Node step : graph.nodes()) {
            if (step instanceof OperatorNode operator
                    && operator.work() instanceof StepWork.Keyed keyed
                    && step.roots().contains(input)) {
                Optional<String> what = useOfTime(keyed.spec());
                if (what.isPresent()) {
                    return source.timeColumn().map(column -> new UnstatedTime(step, what.get(), column));
                }
            }
        }
        return Optional.empty();
    }

    /**
     * Refuses a script that has such a step. A stream that existed before the script keeps the time that its program
     * chose.
     */
    static void refuseIn(
            Graph graph, Map<InputDeclaration, Relation> inputs, Map<InputDeclaration, InputBinding> feeds) {
        Map<InputDeclaration, UnstatedTime> found = new LinkedHashMap<>();
        inputs.forEach((read, input) -> {
            if (Objects.requireNonNull(feeds.get(read)).stream() == null && !read.asksForProcessingTime()) {
                over(input.stream().node(), graph).ifPresent(unstated -> found.put(read, unstated));
            }
        });
        for (InputDeclaration first : found.keySet()) {
            throw new ValidationException(
                    first.span(),
                    inQuery(
                            found,
                            inputs.values().stream()
                                    .filter(input -> !input.isTable())
                                    .count()));
        }
    }

    /**
     * The message for a query with this many streams. Streams that share a step need one kind of time, so the advice
     * covers all that were found.
     */
    public static String inQuery(Map<InputDeclaration, UnstatedTime> found, long streams) {
        InputDeclaration read = found.keySet().iterator().next();
        UnstatedTime first = Objects.requireNonNull(found.get(read));
        String byArrival = "TIMESTAMP = " + InputDeclaration.PROCESSING_TIME;
        if (found.size() < streams
                || found.values().stream().anyMatch(each -> each.wholeTime().isPresent())
                || !found.values().stream().map(UnstatedTime::options).allMatch(first.options()::equals)) {
            return first.message(
                    read.name(),
                    declaring(found, UnstatedTime::declaration),
                    declaring(found, unused -> "WITH (" + byArrival + ")"));
        }
        String adding = read.options().isEmpty() ? "add WITH (%s)" : "add %s to the options in WITH";
        return first.message(read.name(), adding.formatted(first.options()), adding.formatted(byArrival));
    }

    /** The message, with how to ask for each kind of time. */
    public String message(String input, String forEventTime, String forProcessingTime) {
        return what + " goes by time, and nothing says which: " + Span.quote(input) + " has the time column "
                + Span.quote(column.name())
                + (column.timeOfDay() == null || lacksDay() ? "" : " with " + Span.quote(column.timeOfDay()))
                + ", but its rows would all count as of now, when the file is read."
                + " For the rows' own time, " + forEventTime
                + (column.array() == null ? "" : " (put the alias of unnest(" + column.array() + ") for element)")
                + (lacksDay() ? " (put the rows' own day for " + SOME_DAY + ")" : "")
                + (column.isUnitGuessed() ? ", with another unit if it doesn't count seconds" : "")
                + (column.holdsDays() && column.timeOfDay() == null
                        ? ", if they have only a day; if another column has the time of day, compute the time with timestamp_of"
                        : "")
                + ". For the time of reading, " + forProcessingTime;
    }

    /** The column's unit as a TIMEUNIT value; empty unless the column holds numbers. */
    public Optional<String> unit() {
        return Optional.ofNullable(column.unit()).map(UNITS::get);
    }

    /** Where the day and the time of day are apart, a query over the source that gives its rows their time. */
    public Optional<String> timingQuery() {
        return wholeTime()
                .map(time ->
                        "SELECT *, " + time + " AS " + WHOLE_TIME + " FROM t WITH (TIMESTAMP = '" + WHOLE_TIME + "')");
    }

    private Optional<String> wholeTime() {
        return Optional.ofNullable(column.timeOfDay())
                .map(timeOfDay -> "timestamp_of(" + (lacksDay() ? SOME_DAY : reference(column.name())) + ", "
                        + reference(timeOfDay) + ")");
    }

    private boolean lacksDay() {
        return column.timeOfDay() != null && !column.holdsDays();
    }

    /** A name with dots may be a path, so each part is quoted by itself. The usual names need no backticks, which a shell would run. */
    private static String reference(String name) {
        return Arrays.stream(name.split("\\.", -1))
                .map(part -> part.matches("(?i)date|time|day") ? part : "`" + part.replace("`", "``") + "`")
                .collect(Collectors.joining("."));
    }

    /** What follows the name in CREATE STREAM. */
    private String declaration() {
        return wholeTime()
                .map(time -> "(" + WHOLE_TIME + " AS " + time + ") WITH (TIMESTAMP = '" + WHOLE_TIME + "')")
                .orElse("WITH (" + options() + ")");
    }

    private String options() {
        return "TIMESTAMP = '" + column.name().replace("'", "''") + "'"
                + unit().map(unit -> ", TIMEUNIT = '" + unit + "'").orElse("");
    }

    private static String declaring(Map<InputDeclaration, UnstatedTime> found, Function<UnstatedTime, String> rest) {
        List<Map.Entry<InputDeclaration, UnstatedTime>> all = List.copyOf(found.entrySet());
        return (all.stream().anyMatch(each -> each.getKey().isDeclared())
                        ? "give the streams' declarations these options: "
                        : "start the query with ")
                + all.stream()
                        .map(each -> "CREATE STREAM " + each.getKey().span().text() + " " + rest.apply(each.getValue())
                                + ";")
                        .collect(Collectors.joining(" "));
    }

    /**
     * Names the step's use of time, if it has one. A window that rows fire doesn't depend on the speed of reading, and
     * a join by time can't be written without a time field.
     */
    private static Optional<String> useOfTime(KeyedSpec spec) {
        if (spec instanceof TumblingSpec
                || spec instanceof SlidingSpec
                || spec instanceof SessionSpec
                || (spec instanceof ProcessSpec process
                        && process.usesClock()
                        && MaterializedView.assignsWindows(process.functions().get()))) {
            return Optional.of("the window");
        }
        if (spec instanceof PatternSpec match && match.pattern().rules().withinNs() != MatchRules.NO_BOUND) {
            return Optional.of("WITHIN");
        }
        if (spec instanceof LookBackSpec frames && !frames.byLength(true).isEmpty()) {
            return Optional.of("the RANGE frame");
        }
        return Optional.of("STATETTL").filter(unused -> stateTtlNs(spec) != StateTtl.FOREVER_NS);
    }

    private static long stateTtlNs(KeyedSpec spec) {
        if (spec instanceof RunningSpec running) {
            return running.ttlNs();
        } else if (spec instanceof ReplacingSpec replacing) {
            return replacing.ttlNs();
        } else if (spec instanceof PatternSpec match) {
            return match.ttlNs();
        } else if (spec instanceof AnalyticSpec analytic) {
            return analytic.ttlNs();
        } else if (spec instanceof LookBackSpec frames) {
            return frames.ttlNs();
        } else if (spec instanceof IntervalJoinSpec join && join.isByTtl()) {
            return join.toNs();
        }
        return spec instanceof ProcessSpec process ? process.ttlNs() : StateTtl.FOREVER_NS;
    }
}
