package io.millrace.pipelines.internal.flow;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.StatementParser;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The MATCH_RECOGNIZE of a match node. Each of a file's entries has to parse by itself first, so none can end its clause and begin another. */
public final class MatchSql {
    private static final String NAME = "[\\p{L}_][\\p{L}\\p{N}_]*+|`(?:[^`]|``)++`|\"(?:[^\"]|\"\")++\"";
    private static final Pattern NAMES = Pattern.compile(NAME);
    private static final Pattern DEFINED = Pattern.compile("\\s*+(" + NAME + ")\\s++(?i:AS)\\b\\s*+");
    private static final Pattern SUBSET = Pattern.compile(
            "\\s*+(?:%1$s)\\s*+=\\s*+\\(\\s*+(?:%1$s)(?:\\s*+,\\s*+(?:%1$s))*+\\s*+\\)\\s*+".formatted(NAME));

    private MatchSql() {}

    /** A pattern, as a file gives it. */
    public static SourcedText pattern(SourcedText written) {
        return FieldNames.whole(written, StatementParser::checkPattern);
    }

    /** A variable and its condition, as a file gives them. {@code toSql} takes the condition. */
    public static SourcedText definition(SourcedText written, UnaryOperator<SourcedText> toSql) {
        Matcher start = DEFINED.matcher(written.value());
        if (!start.lookingAt() || start.end() == written.length()) {
            throw new ValidationException(
                    written,
                    Span.quote(written.value())
                            + " is no variable with its condition: write it like small AS amount < 2");
        }
        return written.compose(
                variable(written.slice(start.start(1), start.end(1))),
                " AS ",
                toSql.apply(written.slice(start.end(), written.length())));
    }

    /** A measure, as a file gives it. */
    public static SourcedText measure(SourcedText written) {
        return FieldNames.whole(written, StatementParser::checkMeasure);
    }

    /** A subset, as a file gives it. */
    public static SourcedText subset(SourcedText written) {
        if (!SUBSET.matcher(written.value()).matches()) {
            throw new ValidationException(
                    written,
                    Span.quote(written.value()) + " is no name with its variables: write it like moves = (up, down)");
        }
        List<SourcedText> names = NAMES.matcher(written.value())
                .results()
                .map(name -> variable(written.slice(name.start(), name.end())))
                .toList();
        return written.compose(names.get(0), " = (", written.join(", ", names.subList(1, names.size())), ")");
    }

    /** It has no ORDER BY, since a pattern goes by its source's time anyway. */
    static SourcedText of(FlowNode node) {
        NodeSettings settings = node.settings();
        SourcedText id = node.id();
        SourcedText pattern = node.required("pattern");
        if (!hasFields(node)) {
            throw new ValidationException(
                    id, "a match would have no field: give it 'measures' or 'by', or make its 'rows' all");
        }
        return id.compose(
                "SELECT *",
                NodeSql.FROM,
                " MATCH_RECOGNIZE (",
                clause(node, "PARTITION BY ", "by"),
                clause(node, "MEASURES ", "measures"),
                rows(node),
                skip(node),
                pattern.compose("PATTERN (", pattern, ") "),
                settings.text("within")
                        .map(time -> time.compose("WITHIN ", time.asLiteral(), " "))
                        .orElse(id.with("")),
                clause(node, "SUBSET ", "subsets"),
                clause(node, "DEFINE ", "define"),
                ")",
                NodeSql.options(id, NodeSql.optionsOf(settings, "stateTtl")));
    }

    /** Whether its results have their rows' own fields. */
    static boolean givesAllRows(FlowNode node) {
        return node.settings().has("rows") && !node.settings().is("rows", "one");
    }

    /** The node without the condition or the measure that is wrong, so that the others can be checked. */
    static Optional<FlowNode> withoutEntryAt(FlowNode node, int offset) {
        String setting = node.settings().nameAt(offset);
        if (!setting.equals("define") && !setting.equals("measures")) {
            return Optional.empty();
        }
        NodeSettings rest = node.settings()
                .with(
                        setting,
                        node.settings().list(setting).stream()
                                .filter(entry -> !entry.covers(offset))
                                .toList());
        return Optional.of(new FlowNode(node.id(), node.kind(), rest, node.inputs()))
                .filter(MatchSql::hasFields);
    }

    private static boolean hasFields(FlowNode node) {
        return givesAllRows(node)
                || node.settings().has("by")
                || node.settings().has("measures");
    }

    private static SourcedText clause(FlowNode node, String words, String setting) {
        List<SourcedText> entries = node.settings().list(setting);
        return entries.isEmpty()
                ? node.id().with("")
                : entries.get(0).compose(words, node.id().join(", ", entries), " ");
    }

    private static SourcedText rows(FlowNode node) {
        SourcedText rows = node.settings().text("rows").orElse(node.id().with("one"));
        String further = switch (rows.value()) {
            case "allButEmpty" -> "OMIT EMPTY MATCHES ";
            case "allAndUnmatched" -> "WITH UNMATCHED ROWS ";
            default -> "";
        };
        if (node.settings().flag("timeouts")) {
            if (!further.isEmpty() || !node.settings().has("within")) {
                throw new ValidationException(
                        node.required("timeouts"),
                        further.isEmpty()
                                ? "timeouts need a time to run out: give 'within'"
                                : "timeouts don't go with the rows " + rows + ": make 'rows' one or all");
            }
            further = "SHOW TIMEOUT MATCHES ";
        }
        return rows.with((givesAllRows(node) ? "ALL ROWS" : "ONE ROW") + " PER MATCH " + further);
    }

    private static SourcedText skip(FlowNode node) {
        SourcedText skip = node.settings().text("skip").orElse(node.id().with("pastLastRow"));
        boolean isToVariable = skip.value().equals("toFirst") || skip.value().equals("toLast");
        if (isToVariable != node.settings().has("skipTo")) {
            throw isToVariable
                    ? new ValidationException(skip, "this skips to a variable: name it in 'skipTo'")
                    : new ValidationException(
                            node.required("skipTo"),
                            "which of this variable's rows is meant? Make 'skip' toFirst or toLast");
        }
        return skip.compose(
                "AFTER MATCH SKIP ",
                switch (skip.value()) {
                    case "toNextRow" -> "TO NEXT ROW";
                    case "toFirst" -> skip.compose("TO FIRST ", variable(node.required("skipTo")));
                    case "toLast" -> skip.compose("TO LAST ", variable(node.required("skipTo")));
                    default -> "PAST LAST ROW";
                },
                " ");
    }

    /** In quotes, so that a word of SQL can be one. */
    private static SourcedText variable(SourcedText name) {
        boolean isQuoted = "`\"".indexOf(name.charAt(0)) >= 0
                && NAMES.matcher(name.value()).matches();
        return isQuoted ? name : name.asName();
    }
}
