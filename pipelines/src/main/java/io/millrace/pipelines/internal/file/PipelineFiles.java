package io.millrace.pipelines.internal.file;

import io.millrace.pipelines.internal.document.JsonSchemaCheck;
import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.pipelines.internal.pipe.PipeEnvironment;
import io.millrace.pipelines.internal.pipe.PipeFlow;
import io.millrace.pipelines.internal.pipe.PipeParser;
import io.millrace.pipelines.internal.pipe.Variables;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a pipeline file into a flow, and reports all that is wrong with it short of its sources' fields. */
public final class PipelineFiles {
    public static final int MAX_CHARS = 1 << 20;

    private PipelineFiles() {}

    /** The flow has those nodes that are right in themselves. The file's name tells whose habits it follows. */
    public static Flow read(String fileName, String document, ProblemCollector problems) {
        SourcedJson top;
        try {
            if (document.length() > MAX_CHARS) {
                throw new ValidationException(
                        SourcedText.of(""),
                        "the file has " + document.length() + " characters, past the limit of " + MAX_CHARS
                                + ": is it a pipeline?");
            }
            top = SourcedJson.parse(
                    SourcedText.whole(document).slice(document.startsWith("\uFEFF") ? 1 : 0, document.length()));
        } catch (ValidationException fault) {
            problems.add(fault);
            return new Flow("", List.of(), NodeSettings.NONE);
        }
        List<JsonSchemaCheck.Mismatch> mismatches = new ArrayList<>();
        SourcedJson checked = new JsonSchemaCheck(PipelineSchema.JSON, mismatches::add)
                .without("node")
                .check(top, "the pipeline", PipelineSchema.JSON)
                .orElse(top);
        mismatches.forEach(mismatch -> problems.add(nodeOf(mismatch), mismatch.setting(), mismatch.fault()));
        NodeSettings settings = NodeSettings.NONE;
        for (String name : List.of("description", "onError", "deadLetter", "late")) {
            settings = settings.with(
                    name, checked.get(name).map(SourcedJson::text).stream().toList());
        }
        settings = settings.with(
                Flow.GEOIP,
                checked.get(Flow.GEOIP).stream()
                        .flatMap(files -> files.asList().stream())
                        .map(SourcedJson::text)
                        .toList());
        String name = checked.get("name").map(value -> value.text().value()).orElse("");
        Optional<SourcedJson> query = checked.get("query");
        Optional<SourcedJson> graph = checked.get("graph");
        if (settings.is("onError", "fail") && settings.has("deadLetter")) {
            problems.add(new ValidationException(
                    checked.get("onError").orElseThrow().text(),
                    "a deadLetter goes on after a bad row, and onError fail stops at it: give one of them"));
        }
        if (graph.isPresent()) {
            Stream.of("query", "inputs", "output")
                    .forEach(key -> checked.get(key)
                            .ifPresent(value -> problems.add(new ValidationException(
                                    value.text(),
                                    "a graph has its sources, steps and sinks in its nodes: leave '" + key
                                            + "' out"))));
            return new Flow(
                    name,
                    new GraphReader(fileName.toLowerCase(Locale.ROOT).endsWith(".typestream.json"), problems)
                            .read(graph.get()),
                    settings.withFlag(Flow.IS_GRAPH, true));
        }
        if (query.isEmpty() && mismatches.isEmpty()) {
            problems.add(new ValidationException(top.text(), "the pipeline needs a 'query' or a 'graph'"));
        }
        // A source that has lost a setting would only give further errors.
        Optional<SourcedText> text = query.map(PipelineFiles::lines)
                .filter(unused -> mismatches.stream()
                        .noneMatch(mismatch -> mismatch.keys().contains("inputs")));
        return new Flow(
                name,
                text.map(written -> nodesOf(written, checked, problems)).orElse(List.of()),
                settings.withFlag(
                        Flow.IS_SQL,
                        text.filter(written -> !PipeParser.isPipe(written.value()))
                                .isPresent()));
    }

    /** An object's settings. */
    static NodeSettings settingsOf(SourcedJson object) {
        NodeSettings settings = NodeSettings.NONE;
        for (SourcedJson.Member member : object.members()) {
            settings = settings.with(
                    member.key().value(),
                    CommaLists.entriesOf(
                            member.key().value(),
                            member.value().asList().stream()
                                    .filter(value -> value.type() != SourcedJson.Type.BOOLEAN
                                            || value.text().value().equals("true"))
                                    .map(SourcedJson::text)
                                    .toList()));
        }
        return settings;
    }

    private static SourcedText lines(SourcedJson text) {
        return text.text()
                .join("\n", text.asList().stream().map(SourcedJson::text).toList());
    }

    /** The id of the input or the output that it is about, or empty. */
    private static String nodeOf(JsonSchemaCheck.Mismatch mismatch) {
        List<String> keys = mismatch.keys();
        return keys.size() < 2
                ? ""
                : keys.get(0).equals("inputs") ? keys.get(1) : keys.get(0).equals("output") ? "output" : "";
    }

    private static List<FlowNode> nodesOf(SourcedText query, SourcedJson file, ProblemCollector problems) {
        Map<String, NodeSettings> inputs = new LinkedHashMap<>();
        file.get("inputs")
                .ifPresent(all ->
                        all.members().forEach(input -> inputs.put(input.key().value(), endOf(input.value()))));
        NodeSettings output = file.get("output").map(PipelineFiles::endOf).orElse(NodeSettings.NONE);
        try {
            return PipeFlow.ofText(query, new PipeEnvironment(inputs, output, Variables.NONE, path -> path, false));
        } catch (ValidationException fault) {
            problems.add("", "query", fault);
            return List.of();
        }
    }

    private static NodeSettings endOf(SourcedJson end) {
        return end.type() == SourcedJson.Type.STRING ? NodeSettings.NONE.with("path", end.text()) : settingsOf(end);
    }
}
