package io.millrace.pipelines.internal.pipe;

import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes of a pipe or of a query, as they are added. Each is named for its command or its source. One thread owns it. */
final class FlowBuilder {
    private final PipeEnvironment around;
    private final List<FlowNode> nodes = new ArrayList<>();
    private final Set<String> ids = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, NodeSettings> inputs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> unread = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    FlowBuilder(PipeEnvironment around) {
        this.around = around;
        inputs.putAll(around.inputs());
        unread.addAll(inputs.keySet());
    }

    FlowNode add(SourcedText name, FlowNode.Kind kind, NodeSettings settings, FlowNode... from) {
        String id = name.value().replaceAll("[/\\p{Cntrl}]", "_");
        for (int number = 2; !ids.add(id); number++) {
            id = name.value().replaceAll("[/\\p{Cntrl}]", "_") + "-" + number;
        }
        FlowNode node = new FlowNode(
                name.with(id),
                kind,
                settings,
                Stream.of(from).map(FlowNode::name).toList());
        nodes.add(node);
        return node;
    }

    /** The input of this name, or else the file or topic at this path. */
    FlowNode source(SourcedText path, NodeSettings flags) {
        NodeSettings unnamed =
                nodes.isEmpty() ? inputs.getOrDefault(PipeEnvironment.UNNAMED, NodeSettings.NONE) : NodeSettings.NONE;
        unread.remove(PipeEnvironment.UNNAMED);
        NodeSettings named = path.length() == 0 ? null : inputs.get(path.value());
        if (unnamed.has("path") && (named != null || path.value().matches("(?s).*[./].*"))) {
            throw new ValidationException(
                    path, "the pipe names its source, and is given an input too: keep one of them");
        }
        unread.remove(path.value());
        NodeSettings settings =
                resolved(flags.over(unnamed).over(named == null ? NodeSettings.NONE.with("path", path) : named));
        String name = path.value()
                .replaceFirst("(?s)\\?.*", "")
                .replaceFirst("/+$", "")
                .replaceFirst("(?s).*/", "");
        name = named != null
                ? path.value()
                : !settings.isFile() && settings.can(Ability.STREAM) ? name : name.replaceFirst("(?s)(?<=.)\\..*", "");
        return add(path.with(name.equals("-") || name.isBlank() ? "input" : name), FlowNode.Kind.SOURCE, settings);
    }

    /** For a pipe that names no source: the only input, or else standard input. */
    FlowNode implicitSource(SourcedText command, NodeSettings flags) {
        return source(
                command.with(
                        inputs.size() == 1 && !inputs.containsKey(PipeEnvironment.UNNAMED)
                                ? inputs.keySet().iterator().next()
                                : "-"),
                flags);
    }

    /** A query, whose first FROM reads the piped rows if there are some. */
    FlowNode query(SourcedText name, SourcedText sql, @Nullable FlowNode piped, Variables variables) {
        List<InputDeclaration> reads = sql.script().reads();
        List<FlowNode> from = new ArrayList<>();
        for (InputDeclaration read : reads) {
            SourcedText input = sql.at(read.span()).with(read.name());
            String variable = variables.values().get(read.name());
            if (from.isEmpty() && piped != null) {
                from.add(piped);
            } else if (inputs.containsKey(read.name()) || (variable == null && around.namesPaths())) {
                from.add(source(input, NodeSettings.NONE));
            } else if (variable != null) {
                from.add(source(input.with(variable), NodeSettings.NONE));
            } else if (reads.size() == 1 && inputs.size() == 1) {
                from.add(implicitSource(input, NodeSettings.NONE));
            } else {
                throw new ValidationException(
                        input,
                        "the query reads " + Span.quote(read.name()) + ", which is not among the inputs: "
                                + (inputs.isEmpty()
                                        ? "add it there"
                                        : Suggestions.hint(read.name(), inputs.keySet(), "inputs")));
            }
        }
        NodeSettings settings = NodeSettings.NONE
                .with("query", sql)
                .with(
                        "reads",
                        reads.stream().map(read -> SourcedText.of(read.name())).toList());
        return add(name, FlowNode.Kind.SQL, settings, from.toArray(FlowNode[]::new));
    }

    void sink(SourcedText at, NodeSettings target, FlowNode from) {
        NodeSettings whole = resolved(target);
        if (target.isFile() && !whole.isFile() && GrepArguments.looksLikePath(at.value())) {
            String noun = Connectors.noun(whole.connector());
            throw new ValidationException(
                    at,
                    "here " + at + " would be " + noun + ": give a file its whole path, or such " + noun + " its own");
        }
        add(at.with("output"), FlowNode.Kind.SINK, whole, from);
    }

    FlowNode first() {
        return nodes.get(0);
    }

    /** Gives the first source this time, unless it has its own. */
    void offerTime(NodeSettings flags) {
        FlowNode first = first();
        NodeSettings time = NodeSettings.NONE
                .with("time", flags.list("time"))
                .with("timeUnit", flags.list("timeUnit"))
                .with("timeZone", flags.list("timeZone"));
        if (!first.settings().has("time")) {
            nodes.set(0, new FlowNode(first.id(), first.kind(), first.settings().over(time), first.inputs()));
        }
    }

    /** Whether a node's rows still have their messages' keys. */
    boolean hasKeys(FlowNode node) {
        FlowNode first = node;
        while (!first.inputs().isEmpty()) {
            String input = first.inputs().get(0);
            if (first.kind() == FlowNode.Kind.AGGREGATE || first.kind() == FlowNode.Kind.SQL) {
                return false;
            }
            first = nodes.stream()
                    .filter(each -> each.name().equals(input))
                    .findFirst()
                    .orElseThrow();
        }
        return first.settings().hasMessages();
    }

    List<FlowNode> finish() {
        for (String name : unread) {
            NodeSettings input = Objects.requireNonNull(inputs.get(name));
            throw new ValidationException(
                    input.text("path").orElse(SourcedText.of("")),
                    "nothing reads the input " + Span.quote(name) + ": name it in the query, or leave it out");
        }
        return List.copyOf(nodes);
    }

    private NodeSettings resolved(NodeSettings settings) {
        return settings.text("path")
                .map(path -> settings.with("path", path.with(around.resolver().apply(path.value()))))
                .orElse(settings);
    }
}
