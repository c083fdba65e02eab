package io.millrace.query.internal.pipe;

import io.millrace.query.internal.flow.Fault;
import io.millrace.query.internal.flow.Text;
import io.millrace.query.internal.pipe.Syntax.Argument;
import io.millrace.query.internal.pipe.Syntax.Word;
import io.millrace.query.internal.syntax.Span;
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
record Echo(Map<String, Text> values, boolean isPlain) {
    private static final String VALUE = "value";
    private static final Pattern NAMED = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*+=");

    static Echo of(Syntax.Stage stage, Variables variables) {
        Text command = stage.command();
        Map<String, Text> values = new LinkedHashMap<>();
        List<Text> unnamed = new ArrayList<>();
        for (Iterator<Argument> each = stage.arguments().iterator(); each.hasNext(); ) {
            Argument argument = each.next();
            Matcher named = NAMED.matcher(argument.text().value());
            if (argument instanceof Word word && named.lookingAt()) {
                List<Syntax.Piece> pieces = new ArrayList<>(word.pieces());
                Text first = pieces.remove(0).text();
                if (first.length() > named.end()) {
                    pieces.add(0, new Syntax.Piece(first.slice(named.end(), first.length()), false));
                }
                boolean valueFollows = word.text().length() == named.end() && each.hasNext();
                Text value =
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
        return new Echo(values, isPlain);
    }

    /** The entries of a select list. A plain value is text if it is to be a line. */
    List<Text> items(boolean asLine) {
        return values.entrySet().stream()
                .map(entry -> {
                    Text value = entry.getValue();
                    return value.compose(
                            asLine && isPlain ? value.compose("concat(", value, ")") : value,
                            " AS ",
                            value.with(entry.getKey()).asName());
                })
                .toList();
    }

    private static void put(Map<String, Text> values, Text name, Text value) {
        if (values.put(name.value(), value) != null) {
            throw new Fault(name, "echo gives two fields the name " + Span.quote(name.value()) + ": rename one");
        }
    }

    private static Text sql(Argument argument, Variables variables) {
        if (argument instanceof Syntax.Block) {
            throw new Fault(argument.text(), "echo takes no block: put JSON in single quotes");
        }
        return argument instanceof Word word
                ? variables.sql(word)
                : Predicates.parse(argument.text(), variables, "").sql();
    }
}
