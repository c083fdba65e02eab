package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.cli.internal.terminal.TextTable;
import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.engine.Explainer;
import io.millrace.engine.Explanation;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lays an explanation out for a person. */
final class ExplanationText {
    private static final String INDENT = "    ";

    private final StringBuilder text = new StringBuilder();
    private final Explanation explanation;

    private ExplanationText(Explanation explanation) {
        this.explanation = explanation;
    }

    static String of(Explanation explanation) {
        return new ExplanationText(explanation).whole();
    }

    private String whole() {
        line(
                "",
                "Sequence " + explanation.sequence() + ", from '" + explanation.origin() + "', journaled "
                        + explanation.journaled() + ", version " + explanation.version()
                        + (explanation.requestId() == null ? "" : ", request " + explanation.requestId()));
        values(explanation.row());
        line("", "");
        line("", explanation.summary());
        explanation.steps().forEach(this::step);
        if (!explanation.released().isEmpty() || !explanation.notes().isEmpty()) {
            line("", "");
        }
        if (!explanation.released().isEmpty()) {
            line(
                    "",
                    "This entry also released rows that had waited: "
                            + explanation.released().stream()
                                    .map(String::valueOf)
                                    .collect(Collectors.joining(", ")) + ".");
        }
        explanation.notes().forEach(note -> line("", note));
        return text.toString();
    }

    private void step(Explanation.Step step) {
        line("", "");
        line(
                "",
                step.name() + ": " + step.fate().name().toLowerCase(Locale.ROOT)
                        + (step.reason().isEmpty() ? "" : "; " + step.reason()));
        if (step.evidence().isEmpty() && step.rules().isEmpty() && step.values() == null) {
            line(INDENT, step.detail());
        }
        if (step.values() != null) {
            values(step.values());
        }
        if (!step.rules().isEmpty()) {
            table(
                    INDENT,
                    new TextTable(List.of("rule", "holds", "condition"), column -> false),
                    step.rules().stream()
                            .map(rule -> List.of(
                                    rule.name(),
                                    !rule.error().isEmpty()
                                            ? "failed"
                                            : rule.holds() == null ? "NULL" : rule.holds() ? "YES" : "no",
                                    rule.condition() + (rule.error().isEmpty() ? "" : " (" + rule.error() + ")")))
                            .toList());
        }
        step.evidence().forEach(this::evidence);
    }

    private void evidence(Explanation.Evidence evidence) {
        String names = String.join(", ", evidence.names());
        boolean isEmpty = evidence.count() == 0;
        line(
                INDENT,
                switch (evidence.kind()) {
                    case LOOK_BACK ->
                        names + " counted "
                                + (isEmpty
                                        ? "no row"
                                        : evidence.count() + (evidence.count() == 1 ? " row:" : " rows:"));
                    case LAG -> names + (isEmpty ? " had no earlier row" : " is from this row:");
                    case MATCH -> isEmpty ? "The match has no row" : "The match:";
                    case TIMEOUT -> "The partial match that timed out:";
                    case PARTIAL_MATCH -> "A partial match of its key, just after it:";
                    case TABLE ->
                        isEmpty
                                ? "'" + names + "' had no row for its key"
                                : "It met this row of '"
                                        + evidence.rows().get(0).origin() + "':";
                    case AS_OF ->
                        isEmpty
                                ? "It had no right row"
                                : "It met this row of '"
                                        + evidence.rows().get(0).origin() + "':";
                });
        if (evidence.missing() > 0) {
            line(INDENT + INDENT, evidence.missing() + " that can't be shown, for the reason at the end");
        }
        if (evidence.unlisted() > 0) {
            line(
                    INDENT + INDENT,
                    evidence.unlisted() + " more that --rows " + Math.min(evidence.count(), Explainer.MAX_ROWS)
                            + " would list");
        }
        List<Explanation.Cited> rows = evidence.rows();
        for (int first = 0, end = 0; first < rows.size(); first = end) {
            Schema schema = rows.get(first).row().schema();
            while (end < rows.size() && rows.get(end).row().schema().equals(schema)) {
                end++;
            }
            cited(schema, rows.subList(first, end));
        }
    }

    private void cited(Schema schema, List<Explanation.Cited> rows) {
        List<Field> fields = schema.fields();
        List<String> leading = rows.get(0).variable().isEmpty() ? List.of("sequence") : List.of("sequence", "variable");
        Set<FieldType.Kind> numbers = EnumSet.of(FieldType.Kind.BIGINT, FieldType.Kind.DOUBLE, FieldType.Kind.DECIMAL);
        TextTable table = new TextTable(
                Stream.concat(leading.stream(), fields.stream().map(Field::name))
                        .toList(),
                column -> column < leading.size()
                        ? column == 0
                        : numbers.contains(
                                fields.get(column - leading.size()).type().kind()));
        table(
                INDENT + INDENT,
                table,
                rows.stream()
                        .map(cited -> Stream.concat(
                                        Stream.of(
                                                        cited.sequence() == 0
                                                                ? "earlier"
                                                                : Long.toString(cited.sequence()),
                                                        cited.variable())
                                                .limit(leading.size()),
                                        cited.row().schema().fields().stream().map(field -> textOf(cited.row(), field)))
                                .toList())
                        .toList());
    }

    private void values(Row row) {
        int width = row.schema().fields().stream()
                .mapToInt(field -> field.name().length())
                .max()
                .orElse(0);
        row.schema()
                .fields()
                .forEach(field -> line(
                        INDENT, field.name() + " ".repeat(width - field.name().length()) + " = " + textOf(row, field)));
    }

    private void table(String indent, TextTable table, List<List<String>> rows) {
        table.lines(rows).lines().forEach(line -> line(indent, line));
    }

    /** A value's own line breaks must not pass for further lines. */
    private void line(String indent, String content) {
        text.append(indent).append(Terminal.printable(content)).append('\n');
    }

    private static String textOf(Row row, Field field) {
        return Objects.requireNonNullElse(ValueText.of(row, field), "NULL");
    }
}
