package io.millrace.connectors.kafka.internal;

import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.cell.TypeHints;
import io.millrace.connectors.files.internal.text.RowPlacement;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.internal.RowBytes;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the rows' fields before the topic is looked at.
 *
 * @param known stands in place of what would be inferred: a whole schema that a user gave, or a journal's
 * @param read the declared types, the names that a query uses, and how text is read
 * @param isRead whether the pipeline may read the field of a name
 * @param input the source's name in its pipeline; empty where that is not known
 */
public record DeclaredColumns(@Nullable Schema known, ReadSettings read, Predicate<String> isRead, String input) {
    public static DeclaredColumns inferred(TopicAddress topic, List<String> alsoRead) {
        return new DeclaredColumns(null, settings(topic, List.of(), alsoRead), name -> true, "");
    }

    public static DeclaredColumns exact(TopicAddress topic, Schema schema) {
        return new DeclaredColumns(schema, settings(topic, schema.fields(), List.of()), name -> true, "");
    }

    /** For a field that is added later, and so is none of a message's. */
    DeclaredColumns without(String field) {
        return new DeclaredColumns(known, read.onlyFor(name -> !name.equalsIgnoreCase(field)), isRead, input);
    }

    /** With advice that names an input, since a bare setting is the first input's. */
    public static Diagnostic forInput(String input, Diagnostic problem) {
        List<Remedy> remedies = problem.remedies().stream()
                .map(remedy -> new Remedy(
                        remedy.advice(),
                        remedy.setting().map(own -> own.scope() == Setting.Scope.SOURCE ? own.ofInput(input) : own),
                        remedy.value()))
                .toList();
        return new Diagnostic(problem.code(), problem.message(), problem.place(), remedies);
    }

    /** Whether a user named all the fields, and so knows that others are left out. */
    boolean isExact() {
        return known != null && known.fields().equals(read.declared());
    }

    private static ReadSettings settings(TopicAddress topic, List<Field> declared, List<String> alsoRead) {
        return new ReadSettings(
                "topic " + topic.name(),
                true,
                false,
                declared,
                alsoRead,
                List.of(),
                null,
                TypeHints.NONE,
                ZoneOffset.UTC,
                null,
                null,
                null,
                StandardCharsets.UTF_8,
                RowBytes.MAX_BYTES,
                RowPlacement.UNSTATED,
                warning -> TopicAddress.LOG.log(System.Logger.Level.WARNING, warning.toString()));
    }
}
