package io.millrace.query.internal.file;

import io.millrace.query.internal.flow.Fault;
import io.millrace.query.internal.flow.Flow;
import io.millrace.query.internal.flow.FlowNode;
import io.millrace.query.internal.flow.Problems;
import io.millrace.query.internal.flow.Settings;
import io.millrace.query.internal.flow.Text;
import io.millrace.query.internal.json.Json;
import io.millrace.query.internal.json.Shape;
import io.millrace.query.internal.pipe.PipeFlow;
import io.millrace.query.internal.pipe.PipeParser;
import io.millrace.query.internal.pipe.Surroundings;
import io.millrace.query.internal.pipe.Syntax;
import io.millrace.query.internal.pipe.Variables;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads a pipeline file into a flow, and reports all that is wrong with it short of its sources' fields. */
public final class PipelineFiles {
    public static final int MAX_CHARS = 1 << 20;
    public static final String SCHEMA_RESOURCE = "/io/millrace/query/millrace.schema.json";

    static final Json SCHEMA = Json.parse(Text.whole(schemaText()));

    private PipelineFiles() {}

    public static String schemaText() {
        try (InputStream in = Objects.requireNonNull(PipelineFiles.class.getResourceAsStream(SCHEMA_RESOURCE))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The flow has those nodes that are right in themselves. The file's name tells whose habits it follows. */
    public static Flow read(String fileName, String document, Problems problems) {
        Json top;
        try {
            if (document.length() > MAX_CHARS) {
                throw new Fault(
                        Text.of(""),
                        "the file has " + document.length() + " characters, past the limit of " + MAX_CHARS
                                + ": is it a pipeline?");
            }
            top = Json.parse(Text.whole(document).slice(document.startsWith("\uFEFF") ? 1 : 0, document.length()));
        } catch (Fault fault) {
            problems.add(fault);
            return new Flow("", List.of(), Settings.NONE);
        }
        List<Shape.Misfit> misfits = new ArrayList<>();
        Json checked = new Shape(SCHEMA, misfits::add)
                .without("node")
                .check(top, "the pipeline", SCHEMA)
                .orElse(top);
        misfits.forEach(misfit -> problems.add(nodeOf(misfit), misfit.setting(), misfit.fault()));
        Settings settings = Settings.NONE;
        for (String name : List.of("description", "onError", "deadLetter", "late")) {
            settings = settings.with(
                    name, checked.get(name).map(Json::text).stream().toList());
        }
        String name = checked.get("name").map(value -> value.text().value()).orElse("");
        Optional<Json> query = checked.get("query");
        Optional<Json> graph = checked.get("graph");
        if (settings.is("onError", "fail") && settings.has("deadLetter")) {
            problems.add(new Fault(
                    checked.get("onError").orElseThrow().text(),
                    "a deadLetter goes on after a bad row, and onError fail stops at it: give one of them"));
        }
        if (graph.isPresent()) {
            Stream.of("query", "inputs", "output")
                    .forEach(key -> checked.get(key)
                            .ifPresent(value -> problems.add(new Fault(
                                    value.text(),
                                    "a graph has its sources, steps and sinks in its nodes: leave '" + key
                                            + "' out"))));
            return new Flow(
                    name,
                    new GraphReader(fileName.toLowerCase(Locale.ROOT).endsWith(".typestream.json"), problems)
                            .read(graph.get()),
                    settings.withFlag(Flow.IS_GRAPH, true));
        }
        if (query.isEmpty() && misfits.isEmpty()) {
            problems.add(new Fault(top.text(), "the pipeline needs a 'query' or a 'graph'"));
        }
        // A source that has lost a setting would only give further errors.
        Optional<Text> text = query.map(PipelineFiles::lines)
                .filter(unused ->
                        misfits.stream().noneMatch(misfit -> misfit.keys().contains("inputs")));
        return new Flow(
                name,
                text.map(written -> nodesOf(written, checked, problems)).orElse(List.of()),
                settings.withFlag(
                        Flow.IS_SQL,
                        text.filter(written -> !PipeParser.isPipe(written.value()))
                                .isPresent()));
    }

    /** An object's settings. */
    static Settings settingsOf(Json object) {
        Settings settings = Settings.NONE;
        for (Json.Member member : object.members()) {
            settings = settings.with(
                    member.key().value(),
                    member.value().asList().stream()
                            .filter(value -> value.type() != Json.Type.BOOLEAN
                                    || value.text().value().equals("true"))
                            .map(Json::text)
                            .toList());
        }
        return settings;
    }

    private static Text lines(Json text) {
        return text.text().join("\n", text.asList().stream().map(Json::text).toList());
    }

    /** The id of the input or the output that it is about, or empty. */
    private static String nodeOf(Shape.Misfit misfit) {
        List<String> keys = misfit.keys();
        return keys.size() < 2
                ? ""
                : keys.get(0).equals("inputs") ? keys.get(1) : keys.get(0).equals("output") ? "output" : "";
    }

    private static List<FlowNode> nodesOf(Text query, Json file, Problems problems) {
        Map<String, Settings> inputs = new LinkedHashMap<>();
        file.get("inputs")
                .ifPresent(all ->
                        all.members().forEach(input -> inputs.put(input.key().value(), endOf(input.value()))));
        Settings output = file.get("output").map(PipelineFiles::endOf).orElse(Settings.NONE);
        Function<Variables, Surroundings> around =
                variables -> new Surroundings(inputs, output, variables, path -> path, false);
        try {
            if (!PipeParser.isPipe(query.value())) {
                return PipeFlow.ofSql(query, around.apply(Variables.NONE));
            }
            Variables variables = Variables.NONE;
            List<FlowNode> nodes = List.of();
            for (Syntax.Pipe pipe : PipeParser.parse(query)) {
                if (!nodes.isEmpty()) {
                    throw new Fault(
                            pipe.text(), "a pipeline is one pipe, after any lets: put this in a file of its own");
                } else if (Variables.isLet(pipe)) {
                    variables = variables.after(pipe);
                } else {
                    nodes = PipeFlow.of(pipe, around.apply(variables));
                }
            }
            if (nodes.isEmpty()) {
                throw new Fault(query, "the query has no pipe: write one, such as cat trades.csv | head");
            }
            return nodes;
        } catch (Fault fault) {
            problems.add("", "query", fault);
            return List.of();
        }
    }

    private static Settings endOf(Json end) {
        return end.type() == Json.Type.STRING ? Settings.NONE.with("path", end.text()) : settingsOf(end);
    }
}
