package io.millrace.pipelines.internal.flow;

import io.millrace.engine.Changes;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.query.internal.geoip.RecordPaths;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The SQL of the nodes that read one stream. */
final class NodeSql {
    /** No field has this name, so none is taken for it. */
    static final String FROM = " FROM `the rows`";

    private NodeSql() {}

    /** See {@link FlowNode#sql}. */
    static SourcedText of(FlowNode node) {
        NodeSettings settings = node.settings();
        SourcedText id = node.id();
        return switch (node.kind()) {
            case FILTER -> settings.has("expression") ? where(node, node.required("expression")) : all(id, List.of());
            case PROJECT -> select(id, settings.list("fields"));
            case ENRICH -> node.inputs().size() == 2 ? new JoinSql(node).mentions() : all(id, settings.list("values"));
            case GEOIP -> all(id, List.of(geoIp(node)));
            case JOIN -> new JoinSql(node).mentions();
            case WINDOW -> grouped(node, window(node));
            case AGGREGATE -> grouped(node, null);
            case MATCH -> MatchSql.of(node);
            case HEAD -> id.compose(all(id, List.of()), " LIMIT ", node.required("rows"));
            case SQL -> node.required("query");
            case VIEW -> all(id, List.of(FieldNames.sql(node.required("groupByField"))));
            case SINK ->
                all(
                        id,
                        Stream.of("key", "vectorField", FlowNode.AS_EPOCH_MS)
                                .flatMap(name -> settings.list(name).stream())
                                .map(SourcedText::asName)
                                .toList());
            case SOURCE, INSPECTOR -> all(id, List.of());
        };
    }

    static SourcedText select(SourcedText at, List<SourcedText> items) {
        return at.compose("SELECT ", at.join(", ", items), FROM);
    }

    /** Looks for text in every field that a user sees, as results write it. A number is also found by its value, since the text that it was read from is gone. */
    static SourcedText search(FlowNode node, NodeOutput rows) {
        SourcedText text = node.required("text");
        List<SourcedText> tests = new ArrayList<>();
        for (Field field : rows.fields()) {
            if (field.type().isMasked()) {
                throw new ValidationException(
                        text,
                        "a search for text looks in every field, and '" + field.name()
                                + "' is masked: compare one field, as in [." + field.name()
                                + " == \"VALUE\"] or [.name ~= \"text\"]");
            }
            SourcedText name = text.with(field.name()).asName();
            tests.add(PipeConditions.contains(name, text.asLiteral()));
            if ((field instanceof DoubleField || field instanceof DecimalField)
                    && text.value().matches("-?\\d{1,18}\\.\\d{0,17}0")) {
                tests.add(text.compose(name, " = ", text));
            }
        }
        return where(node, text.join(" OR ", tests));
    }

    /** Of a log of changes, the inserts and updates as plain rows. */
    static SourcedText withoutDeletes(FlowNode node, NodeOutput log) {
        SourcedText id = node.id();
        List<SourcedText> items = log.part().schema().fields().stream()
                .filter(field -> !field.name().equals(Changes.KIND))
                .map(field -> id.with(field.name()).asName())
                .toList();
        return id.compose(select(id, items), " WHERE ", Changes.KIND, " <> 'delete'");
    }

    static SourcedText withAnyValue(FlowNode node, NodeOutput rows) {
        SourcedText id = node.id();
        return where(
                node,
                id.join(
                        " OR ",
                        rows.columns(id, false).stream()
                                .map(field -> id.compose(field, " IS NOT NULL"))
                                .toList()));
    }

    /** The entry of a select list that a geoIp node adds. */
    static SourcedText geoIp(FlowNode node) {
        SourcedText ip = node.required("ipField");
        SourcedText value = node.settings().text("value").orElse(ip.with(RecordPaths.DEFAULT));
        SourcedText call = value.compose("geoip(", FieldNames.sql(ip), ", ", value.asLiteral(), ")");
        return ip.compose(
                node.settings()
                        .text("otherwise")
                        .map(text -> text.compose("coalesce(CAST(", call, " AS STRING), ", text.asLiteral(), ")"))
                        .orElse(call),
                " AS ",
                ip.with(geoIpField(node)).asName());
    }

    static String geoIpField(FlowNode node) {
        return node.settings()
                .value("outputField")
                .orElse(node.settings()
                        .value("value")
                        .orElse(RecordPaths.DEFAULT)
                        .replaceAll("[.\\[\\]]+", "_"));
    }

    /** WITH and those of the options that have a value, or nothing. */
    static SourcedText options(SourcedText at, Map<String, SourcedText> options) {
        return options.isEmpty()
                ? at.with("")
                : at.compose(
                        " WITH (",
                        at.join(
                                ", ",
                                new TreeMap<>(options)
                                        .entrySet().stream()
                                                .map(option -> option.getValue()
                                                        .compose(
                                                                option.getKey(),
                                                                " = ",
                                                                option.getValue()
                                                                        .asLiteral()))
                                                .toList()),
                        ")");
    }

    /** Those of these settings that are given, under their options' names. */
    static Map<String, SourcedText> optionsOf(NodeSettings settings, String... names) {
        Map<String, SourcedText> options = new TreeMap<>();
        for (String name : names) {
            settings.text(name)
                    .ifPresent(value ->
                            options.put(name.equals("time") ? "TIMESTAMP" : name.toUpperCase(Locale.ROOT), value));
        }
        return options;
    }

    private static SourcedText all(SourcedText at, List<SourcedText> further) {
        return select(
                at, Stream.concat(Stream.of(at.with("*")), further.stream()).toList());
    }

    /** The other rows are those for which the condition is NULL, too. */
    private static SourcedText where(FlowNode node, SourcedText condition) {
        SourcedText all = all(node.id(), List.of());
        return node.settings().flag("invert")
                ? condition.compose(all, " WHERE (", condition, ") IS NOT TRUE")
                : condition.compose(all, " WHERE ", condition);
    }

    private static SourcedText grouped(FlowNode node, @Nullable SourcedText window) {
        NodeSettings settings = node.settings();
        SourcedText id = node.id();
        List<SourcedText> items = new ArrayList<>(settings.list("by"));
        List<SourcedText> keys = new ArrayList<>(settings.list("by"));
        if (window != null) {
            keys.add(window);
            if (!settings.is("type", "count")) {
                items.add(id.with("window_start() AS window_start, window_end() AS window_end"));
            }
        }
        if (settings.has("keyName")) {
            items.set(
                    0, id.compose(items.get(0), " AS ", node.required("keyName").asName()));
        }
        items.addAll(settings.list("aggregates"));
        return id.compose(
                select(id, items),
                keys.isEmpty() ? "" : " GROUP BY ",
                id.join(", ", keys),
                settings.text("having")
                        .map(having -> id.compose(" HAVING ", having))
                        .orElse(id.with("")),
                options(id, optionsOf(settings, "allowedLateness", "stateTtl")));
    }

    private static SourcedText window(FlowNode node) {
        String type = node.settings().value("type").orElse(node.settings().has("slide") ? "sliding" : "tumbling");
        SourcedText size = node.required("size");
        if (node.settings().has("slide") && !type.equals("sliding")) {
            throw new ValidationException(
                    node.required("slide"),
                    "a " + type + " window doesn't slide: leave 'slide' out, or make its type sliding");
        }
        return switch (type) {
            case "sliding" ->
                size.compose(
                        "SlidingWindow(",
                        size.asLiteral(),
                        ", ",
                        node.required("slide").asLiteral(),
                        ")");
            case "session" -> size.compose("SessionWindow(", size.asLiteral(), ")");
            case "count" ->
                size.compose("CountingWindow(", size.value().matches("\\d+") ? size : size.asLiteral(), ")");
            default -> size.compose("TumblingWindow(", size.asLiteral(), ")");
        };
    }
}
