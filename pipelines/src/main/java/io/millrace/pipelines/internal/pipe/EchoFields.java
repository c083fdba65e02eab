package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Argument;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Word;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The fields that an echo gives: one for each {@code name=value}, and one more for all its other arguments, with spaces between.
 *
 * @param values SQL, by the fields' names
 */
record EchoFields(Map<String, SourcedText> values, boolean isPlain) {
    private static final String VALUE = "value";
    private static final Pattern NAMED = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*+=");

    static EchoFields of(PipeSyntax.Stage stage, Variables variables) {
        SourcedText command = stage.command();
        Map<String, SourcedText> values = new LinkedHashMap<>();
        List<SourcedText> unnamed = new ArrayList<>();
        for (Iterator<Argument> each = stage.arguments().iterator(); each.hasNext(); ) {
            Argument argument = each.next();
            Matcher named = NAMED.matcher(argument.text().value());
            if (argument instanceof Word word && named.lookingAt()) {
                List<PipeSyntax.Piece> pieces = new ArrayList<>(word.pieces());
                SourcedText first = pieces.remove(0).text();
                if (first.length() > named.end()) {
                    pieces.add(0, new PipeSyntax.Piece(first.slice(named.end(), first.length()), false));
                }
                boolean valueFollows = word.text().length() == named.end() && each.hasNext();
                SourcedText value =
                        sql(valueFollows ? each.next() : new Word(word.text(), pieces, word.isQuoted()), variables);
                put(values, first.slice(0, named.end() - 1), value);
            } else {
                unnamed.add(sql(argument, variables));
            }
        }
        boolean isPlain = values.isEmpty();
        if (isPlain || !unnamed.isEmpty()) {
            put(
                    values,
                    command.with(VALUE),
                    unnamed.size() == 1
                            ? unnamed.get(0)
                            : command.compose(
                                    "concat(", unnamed.isEmpty() ? "''" : command.join(", ' ', ", unnamed), ")"));
        }
        return new EchoFields(values, isPlain);
    }

    /** The entries of a select list. A plain value is text if it is to be a line. */
    List<SourcedText> items(boolean asLine) {
        return values.entrySet().stream()
                .map(entry -> {
                    SourcedText value = entry.getValue();
                    return value.compose(
                            asLine && isPlain ? value.compose("concat(", value, ")") : value,
                            " AS ",
                            value.with(entry.getKey()).asName());
                })
                .toList();
    }

    private static void put(Map<String, SourcedText> values, SourcedText name, SourcedText value) {
        if (values.put(name.value(), value) != null) {
            throw new ValidationException(
                    name, "echo gives two fields the name " + Span.quote(name.value()) + ": rename one");
        }
    }

    private static SourcedText sql(Argument argument, Variables variables) {
        if (argument instanceof PipeSyntax.Block) {
            throw new ValidationException(argument.text(), "echo takes no block: put JSON in single quotes");
        }
        return argument instanceof Word word
                ? variables.sql(word)
                : PredicateParser.parse(argument.text(), variables, "").sql();
    }
}
