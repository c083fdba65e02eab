package io.millrace.pipelines.internal.flow;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.table.UniqueKeyCheck;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The SQL of the nodes that read two streams, which it calls {@code l} and {@code r}. */
final class JoinSql {
    private static final String DEFAULT_WITHIN = "5m";

    private final FlowNode node;
    private final NodeSettings settings;
    private final SourcedText id;

    JoinSql(FlowNode node) {
        this.node = node;
        this.settings = node.settings();
        this.id = node.id();
        if (settings.has("rightOn")
                && settings.list("rightOn").size() != settings.list("on").size()) {
            throw new ValidationException(
                    node.required("rightOn"),
                    "the two sides have different numbers of keys: give one on the right for each on the left");
        }
        if (settings.has("within") && (looksUp() || settings.is("type", "asOf"))) {
            throw new ValidationException(node.required("within"), "only an interval join has 'within': leave it out");
        }
    }

    boolean looksUp() {
        return node.kind() == FlowNode.Kind.ENRICH || settings.is("type", "lookup");
    }

    /** The fields that the right side's keys are made of. */
    Set<String> rightKeyNames() {
        SourcedText keys = id.compose("SELECT ", id.join(", ", rightKeys()), " FROM r");
        return rightKeys().isEmpty()
                ? Set.of()
                : keys.script().reads().get(0).paths().stream()
                        .map(path -> path.get(0))
                        .collect(Collectors.toSet());
    }

    /** A query that names what this one will, whatever the sides' fields are. */
    SourcedText mentions() {
        List<SourcedText> named = Stream.of(
                        leftKeys(), rightKeys(), settings.list("values"), settings.list("where"), List.of(id.with("1")))
                .flatMap(List::stream)
                .toList();
        return id.compose("SELECT ", id.join(", ", named), " FROM l LOOKUP JOIN r ON TRUE");
    }

    /** Its errors advise a pipeline file's settings if {@code isOfGraph}, and else a pipe's arguments. */
    SourcedText join(NodeOutput left, NodeOutput right, boolean isOfGraph) {
        List<String> nests = settings.strings("nests");
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        List<SourcedText> items = new ArrayList<>();
        for (Field field : left.part().schema().fields()) {
            boolean nested =
                    !nests.isEmpty() && left.nests().isEmpty() && !left.hidden().contains(field.name());
            items.add(column("l", field, (nested ? nests.get(0) + "." : "") + field.name(), taken));
        }
        for (Field field : right.fields()) {
            String name = !nests.isEmpty() ? nests.get(1) + "." + field.name() : field.name();
            if (!(taken.contains(name) && isSharedKey(field))) {
                items.add(
                        column("r", field, taken.contains(name) ? node.inputs().get(1) + "_" + name : name, taken));
            }
        }
        List<SourcedText> conditions = equalities(leftKeys(), rightKeys());
        boolean asOf = settings.is("type", "asOf");
        if (!looksUp()) {
            SourcedText earlier = timeOf("l", left, 0, isOfGraph);
            SourcedText later = timeOf("r", right, 1, isOfGraph);
            SourcedText within =
                    settings.text("within").orElse(id.with(DEFAULT_WITHIN)).asLiteral();
            conditions.add(
                    asOf
                            ? id.compose(earlier, " >= ", later)
                            : id.compose(
                                    later,
                                    " BETWEEN ",
                                    earlier,
                                    " - INTERVAL ",
                                    within,
                                    " AND ",
                                    earlier,
                                    " + INTERVAL ",
                                    within));
        }
        return joined(
                items,
                (looksUp() ? "LOOKUP " : asOf ? "ASOF " : "") + (settings.flag("keepUnmatched") ? "LEFT " : ""),
                conditions);
    }

    /** Refuses a table that repeats a key. The step is the lookup, or one after it. Only a pipe asks for this, so the advice is a pipe's. */
    void requireUniqueKeys(Node step) {
        if (step instanceof OperatorNode operator
                && operator.work() instanceof StepWork.Keyed keyed
                && keyed.spec() instanceof LookupJoinSpec lookup) {
            UniqueKeyCheck.require(
                    step.upstream().get(1),
                    lookup.pairing().right().keys(),
                    Span.quote(node.inputs().get(1)),
                    "add --lookup");
        } else {
            requireUniqueKeys(step.upstream().get(0));
        }
    }

    /** The names under which its result has its sides. */
    List<String> nests(NodeOutput left) {
        List<String> own = settings.strings("nests");
        return own.isEmpty() || left.nests().isEmpty()
                ? own
                : Stream.concat(left.nests().stream(), Stream.of(own.get(1))).toList();
    }

    /** For enrich: each key's first row of the table, with the keys after the fields that it gives. */
    SourcedText firstRows(NodeOutput table) {
        List<SourcedText> items =
                new ArrayList<>(settings.has("values") ? settings.list("values") : table.columns(id, false));
        for (int i = 0; i < rightKeys().size(); i++) {
            items.add(id.compose(rightKeys().get(i), " AS ", keyName(i)));
        }
        if (table.part().step().has(Node.Trait.CHANGES)) {
            // A first row could be deleted, so the lookup takes the one that changed last.
            return id.compose("SELECT ", id.join(", ", items), " FROM r");
        }
        return id.compose(
                "SELECT ",
                id.join(", ", items),
                " FROM r QUALIFY row_number() OVER (",
                rightKeys().isEmpty() ? "" : "PARTITION BY ",
                id.join(", ", rightKeys()),
                ") = 1");
    }

    /** For enrich: each row with its match's fields, which replace those of their names unless they are NULL. */
    SourcedText merge(NodeOutput left, Schema firstRows) {
        Map<String, SourcedText> items = new LinkedHashMap<>();
        left.part().schema().fields().forEach(field -> items.put(field.name(), of("l", field)));
        for (Field field : firstRows
                .fields()
                .subList(0, firstRows.fields().size() - rightKeys().size())) {
            if (!(items.containsKey(field.name()) && isSharedKey(field))) {
                items.merge(
                        field.name(), of("r", field), (own, found) -> id.compose("coalesce(", found, ", ", own, ")"));
            }
        }
        List<SourcedText> conditions = equalities(
                leftKeys(),
                IntStream.range(0, rightKeys().size())
                        .mapToObj(i -> id.with("r." + keyName(i)))
                        .toList());
        conditions.addAll(settings.list("where"));
        return joined(
                items.entrySet().stream()
                        .map(item -> id.compose(
                                item.getValue(), " AS ", id.with(item.getKey()).asName()))
                        .toList(),
                "LOOKUP LEFT ",
                conditions);
    }

    private SourcedText joined(List<SourcedText> items, String manner, List<SourcedText> conditions) {
        return id.compose(
                "SELECT ",
                id.join(", ", items),
                " FROM l ",
                manner,
                "JOIN r ON ",
                conditions.isEmpty() ? id.with("TRUE") : id.join(" AND ", conditions),
                NodeSql.options(id, NodeSql.optionsOf(settings, "allowedLateness")));
    }

    private List<SourcedText> leftKeys() {
        return keys("l", settings.list("on"));
    }

    private List<SourcedText> rightKeys() {
        return keys("r", settings.list(settings.has("rightOn") ? "rightOn" : "on"));
    }

    /** One side's keys as SQL. The keys of enrich are expressions already. */
    private List<SourcedText> keys(String side, List<SourcedText> written) {
        return node.kind() == FlowNode.Kind.ENRICH
                ? written
                : written.stream()
                        .map(key -> key.compose(side, ".", FieldNames.sql(key)))
                        .toList();
    }

    /** Whether a right field is joined to the left one of its name, and so would only repeat it. */
    private boolean isSharedKey(Field field) {
        return IntStream.range(0, leftKeys().size())
                .anyMatch(i -> leftKeys()
                                .get(i)
                                .value()
                                .equalsIgnoreCase(of("l", field).value())
                        && rightKeys()
                                .get(i)
                                .value()
                                .equalsIgnoreCase(of("r", field).value()));
    }

    private static List<SourcedText> equalities(List<SourcedText> left, List<SourcedText> right) {
        return IntStream.range(0, left.size())
                .mapToObj(i -> left.get(i).compose(left.get(i), " = ", right.get(i)))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private SourcedText timeOf(String side, NodeOutput rows, int input, boolean isOfGraph) {
        String name = Span.quote(node.inputs().get(input));
        String fix = isOfGraph
                ? "name its source's time field in \"time\", or give the join \"type\": \"lookup\""
                : "give the command that reads it --time .FIELD, or make the join a lookup (--lookup)";
        List<String> path = rows.part().times().stream()
                .findFirst()
                .orElseThrow(() -> new ValidationException(
                        id,
                        "this join goes by time, but "
                                + (rows.part().step().isTimed()
                                        ? "the time field of " + name + " is gone by here: keep it until the join"
                                        : name + " has none: " + fix)));
        return id.compose(
                side,
                ".",
                id.join(".", path.stream().map(key -> id.with(key).asName()).toList()));
    }

    private SourcedText column(String side, Field field, String name, Set<String> taken) {
        taken.add(name);
        return id.compose(of(side, field), " AS ", id.with(name).asName());
    }

    private SourcedText of(String side, Field field) {
        return id.compose(side, ".", id.with(field.name()).asName());
    }

    private static String keyName(int index) {
        return "`the key " + (index + 1) + "`";
    }
}
