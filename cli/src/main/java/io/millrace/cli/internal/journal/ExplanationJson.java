package io.millrace.cli.internal.journal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.millrace.connectors.files.internal.json.JsonFormatter;
import io.millrace.engine.Explanation;
import io.millrace.row.Row;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes an explanation for scripts, with the names of its record's components. Rows are objects, as in JSON Lines. */
final class ExplanationJson {
    private ExplanationJson() {}

    /** One line. */
    static String of(Explanation explanation) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.writeStartObject();
            json.writeNumberField("sequence", explanation.sequence());
            json.writeStringField("journaled", explanation.journaled().toString());
            json.writeNumberField("version", explanation.version());
            json.writeStringField("origin", explanation.origin());
            json.writeStringField("requestId", explanation.requestId());
            row(json, "row", explanation.row());
            json.writeStringField("fate", explanation.fate().name());
            json.writeStringField("summary", explanation.summary());
            json.writeArrayFieldStart("steps");
            for (Explanation.Step step : explanation.steps()) {
                step(json, step);
            }
            json.writeEndArray();
            array(json, "released", explanation.released());
            array(json, "notes", explanation.notes());
            json.writeEndObject();
        }
        return text.toString();
    }

    private static void step(JsonGenerator json, Explanation.Step step) throws IOException {
        json.writeStartObject();
        json.writeStringField("name", step.name());
        json.writeStringField("detail", step.detail());
        json.writeStringField("fate", step.fate().name());
        json.writeStringField("reason", step.reason());
        json.writeNumberField("sequence", step.sequence());
        row(json, "values", step.values());
        json.writeArrayFieldStart("rules");
        for (Explanation.RuleOutcome rule : step.rules()) {
            json.writeStartObject();
            json.writeStringField("name", rule.name());
            json.writeStringField("condition", rule.condition());
            json.writeObjectField("holds", rule.holds());
            json.writeStringField("error", rule.error());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeArrayFieldStart("evidence");
        for (Explanation.Evidence evidence : step.evidence()) {
            evidence(json, evidence);
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static void evidence(JsonGenerator json, Explanation.Evidence evidence) throws IOException {
        json.writeStartObject();
        json.writeStringField("kind", evidence.kind().name());
        array(json, "names", evidence.names());
        json.writeNumberField("count", evidence.count());
        json.writeNumberField("unlisted", evidence.unlisted());
        json.writeNumberField("missing", evidence.missing());
        json.writeArrayFieldStart("rows");
        for (Explanation.Cited cited : evidence.rows()) {
            json.writeStartObject();
            json.writeObjectField("sequence", cited.sequence() == 0 ? null : cited.sequence());
            json.writeStringField("origin", cited.origin());
            if (!cited.variable().isEmpty()) {
                json.writeStringField("variable", cited.variable());
            }
            row(json, "row", cited.row());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static void array(JsonGenerator json, String name, List<?> values) throws IOException {
        json.writeArrayFieldStart(name);
        for (Object value : values) {
            json.writeObject(value);
        }
        json.writeEndArray();
    }

    private static void row(JsonGenerator json, String name, @Nullable Row row) throws IOException {
        StringBuilder text = new StringBuilder();
        if (row != null) {
            new JsonFormatter(row.schema().fields(), text).append(row);
        }
        json.writeFieldName(name);
        json.writeRawValue(row == null ? "null" : text.toString().stripTrailing());
    }
}
