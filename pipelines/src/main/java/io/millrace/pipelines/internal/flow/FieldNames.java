package io.millrace.pipelines.internal.flow;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.query.internal.syntax.StatementParser;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The names of fields, as pipes and files write them, in SQL. */
public final class FieldNames {
    /** The key and the time of a message, under the names that every connector of messages gives them. */
    public static final String KEY = "kafka_key";

    public static final String TIMESTAMP = "kafka_timestamp";

    /** One step of a path: {@code .name}, {@code ."any name"} or {@code [index]}. */
    private static final String STEP =
            "\\.(?:([\\p{L}\\p{M}\\p{N}_@$]++(?:-++\\p{L}[\\p{L}\\p{N}_]*+)*+)|\"([^\"]*+)\"|`([^`]*+)`)|\\[(-?\\d{1,9})]";

    private static final Pattern STEPS = Pattern.compile(STEP);

    private FieldNames() {}

    /** Where the path that starts at an index ends; that index, if none starts there. */
    public static int endOfPath(String text, int from) {
        int end = from;
        for (Matcher step = STEPS.matcher(text);
                text.startsWith(".", from) && step.region(end, text.length()).lookingAt(); ) {
            end = step.end();
        }
        return end;
    }

    public static boolean isPath(SourcedText text) {
        return text.length() > 0 && !Character.isDigit(text.charAt(1)) && endOfPath(text.value(), 0) == text.length();
    }

    /** A path such as {@code .a.b[0]}, or else a name with dots between its keys, or one in backticks. */
    public static SourcedText sql(SourcedText field) {
        String value = field.value();
        if (value.matches("`[^`]+`")) {
            return field;
        }
        if (endOfPath(value, 0) < value.length()) {
            return field.join(
                    ".",
                    Arrays.stream(value.split("\\.", -1))
                            .map(key -> field.with(key).asName())
                            .toList());
        }
        StringBuilder sql = new StringBuilder();
        for (Matcher step = STEPS.matcher(value); step.find(); ) {
            Optional<String> key = IntStream.rangeClosed(1, 3)
                    .mapToObj(step::group)
                    .filter(Objects::nonNull)
                    .findFirst();
            sql.append(key.map(name ->
                            (sql.isEmpty() ? "" : ".") + field.with(name).asName())
                    .orElse(step.group()));
        }
        return field.with(sql.toString());
    }

    /** The same as one name, as a column that selects it is called. */
    public static SourcedText name(SourcedText field) {
        return field.with(
                sql(field).value().replaceAll("`((?:[^`]|``)*+)`", "$1").replace("``", "`"));
    }

    /** An entry of a select list, named as the field was written. */
    public static SourcedText item(String qualifier, SourcedText field) {
        SourcedText sql = sql(field);
        return qualifier.isEmpty() && !sql.value().endsWith("]") && !sql.value().contains("].")
                ? sql
                : field.compose(qualifier, sql, " AS ", name(field).asName());
    }

    /** An entry of a select list, as a file gives it. */
    public static SourcedText entry(SourcedText written) {
        return isPath(written) ? item("", written) : whole(written, StatementParser::checkItem);
    }

    /** One expression, as a file gives it. */
    public static SourcedText expression(SourcedText written) {
        return isPath(written) ? sql(written) : whole(written, StatementParser::checkExpression);
    }

    /** The line break ends a comment. */
    static SourcedText whole(SourcedText written, Consumer<String> check) {
        return written.asSql(sql -> {
            check.accept(sql);
            return sql.contains("--") ? written.compose(written, "\n") : written;
        });
    }
}
