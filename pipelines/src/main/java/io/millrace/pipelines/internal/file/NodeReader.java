package io.millrace.pipelines.internal.file;

import io.millrace.pipelines.internal.document.JsonSchemaCheck;
import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.FlowNode.Kind;
import io.millrace.pipelines.internal.flow.MatchSql;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.pipelines.internal.pipe.PredicateParser;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads the settings of one node of a file's graph, and turns its expressions into SQL. */
final class NodeReader {
    private static final List<String> KINDS = PipelineSchema.JSON
            .get("$defs")
            .flatMap(all -> all.get("node"))
            .flatMap(node -> node.get("properties"))
            .orElseThrow()
            .members()
            .stream()
            .map(member -> member.key().value())
            .filter(name -> !name.equals("id") && !name.equals("position"))
            .toList();

    private final String id;
    private final boolean ofTypeStream;
    private final ProblemCollector problems;

    NodeReader(String id, boolean ofTypeStream, ProblemCollector problems) {
        this.id = id;
        this.ofTypeStream = ofTypeStream;
        this.problems = problems;
    }

    /** With no inputs yet. Empty if it has an error, unless it is a filter. */
    Optional<FlowNode> read(SourcedJson written) {
        int errors = problems.errors();
        List<SourcedJson.Member> kinds = written.members().stream()
                .filter(member -> JsonSchemaCheck.knownName(member.key().value(), List.of("id", "position"))
                                .isEmpty()
                        && member.value().type() != SourcedJson.Type.NULL)
                .toList();
        for (SourcedJson.Member member : kinds) {
            String name = member.key().value();
            if (JsonSchemaCheck.knownName(name, KINDS).isEmpty()) {
                problems.add(
                        id,
                        "",
                        new ValidationException(
                                member.key(),
                                "Millrace has no node of the kind " + Span.quote(name) + ". "
                                        + Suggestions.hint(name, KINDS, "kinds")));
            }
        }
        if (problems.errors() == errors && written.type() == SourcedJson.Type.OBJECT && kinds.size() != 1) {
            problems.add(
                    id,
                    "",
                    new ValidationException(
                            written.text(),
                            "a node has one kind, and this has " + kinds.size()
                                    + ": write {\"id\": \"big\", \"filter\": {...}}"));
        }
        if (problems.errors() > errors) {
            return Optional.empty();
        }
        JsonSchemaCheck shape = new JsonSchemaCheck(
                PipelineSchema.JSON, mismatch -> problems.add(id, mismatch.setting(), mismatch.fault()));
        Optional<SourcedJson> checked = shape.check(written, "the node", shape.definition("node"));
        Optional<FlowNode> standIn = checked.filter(node -> node.get("filter").isPresent())
                .flatMap(node -> node.get("id"))
                .map(name -> new FlowNode(
                        name.text(), Kind.FILTER, NodeSettings.NONE.withFlag(FlowNode.BROKEN, true), List.of()));
        if (problems.errors() > errors) {
            return standIn;
        }
        SourcedJson node = checked.orElseThrow();
        String kind =
                JsonSchemaCheck.knownName(kinds.get(0).key().value(), KINDS).orElseThrow();
        try {
            FlowNode read = translated(
                    node.get("id").orElseThrow().text(),
                    kind,
                    node.get(kind).map(PipelineFiles::settingsOf).orElse(NodeSettings.NONE));
            return problems.errors() > errors ? standIn : Optional.of(read);
        } catch (ValidationException refused) {
            problems.add(id, "", refused);
            return standIn;
        }
    }

    private FlowNode translated(SourcedText name, String kind, NodeSettings given) {
        NodeSettings settings = switch (kind) {
            case "filter" -> filter(name, given);
            case "project" -> each(given, "fields", FieldNames::entry);
            case "window", "aggregate" ->
                each(
                        each(each(given, "by", FieldNames::expression), "aggregates", FieldNames::entry),
                        "having",
                        NodeReader::condition);
            case "match" -> match(given);
            case "sql" ->
                given.with(
                        "query",
                        given.list("query").stream().findFirst().orElse(name).join("\n", given.list("query")));
            case "geoIp" ->
                ofTypeStream && !given.has("value")
                        ? given.over(NodeSettings.NONE.with("otherwise", name.with("UNKNOWN")))
                        : given;
            default -> TypeStreamNodes.settingsOf(kind, given);
        };
        Kind own = switch (kind) {
            case "kafkaSource", "postgresSource" -> Kind.SOURCE;
            case "kafkaSink", "dbSink", "elasticsearchSink", "weaviateSink" -> Kind.SINK;
            default ->
                Stream.of(Kind.values())
                        .filter(each -> each.label().equals(kind))
                        .findFirst()
                        .orElseThrow();
        };
        // A source with neither can still be previewed on pasted rows.
        if (settings.has("path") == settings.has("connection") && (kind.equals("sink") || settings.has("path"))) {
            problems.add(
                    id,
                    "path",
                    new ValidationException(
                            name,
                            "a " + kind + " has either a 'path', to a file or a topic, or a database's 'connection'"));
        }
        return new FlowNode(name, own, settings, List.of());
    }

    /** TypeStream searches for whatever is no predicate. Here only text with no sign of one is searched for, so that a slip is an error. */
    private NodeSettings filter(SourcedText name, NodeSettings given) {
        if (given.has("expression") == given.has("text")) {
            problems.add(
                    id,
                    "expression",
                    new ValidationException(
                            name,
                            "a filter has either an 'expression', such as .size >= 500, or a 'text' to look for"));
        }
        if (ofTypeStream
                && given.value("expression")
                        .filter(text ->
                                !PredicateParser.isPredicate(text) && !text.matches("(?s).*([<>=]|&&|\\|\\|).*"))
                        .isPresent()) {
            return given.with("text", given.list("expression")).with("expression", List.of());
        }
        return each(given, "expression", NodeReader::condition);
    }

    private NodeSettings match(NodeSettings given) {
        NodeSettings settings = each(given, "by", FieldNames::expression);
        settings = each(settings, "pattern", MatchSql::pattern);
        settings = each(settings, "define", written -> MatchSql.definition(written, NodeReader::condition));
        settings = each(settings, "measures", MatchSql::measure);
        return each(settings, "subsets", MatchSql::subset);
    }

    private static SourcedText condition(SourcedText written) {
        return PredicateParser.isPredicate(written.value())
                ? PredicateParser.sql(written)
                : FieldNames.expression(written);
    }

    private NodeSettings each(NodeSettings settings, String name, UnaryOperator<SourcedText> toSql) {
        List<SourcedText> sql = new ArrayList<>();
        for (SourcedText written : settings.list(name)) {
            try {
                sql.add(toSql.apply(written));
            } catch (ValidationException fault) {
                problems.add(id, name, fault);
            }
        }
        return settings.with(name, sql);
    }
}
