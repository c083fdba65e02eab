package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.PipeConditions;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Argument;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Word;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;

/** The arguments of grep: a predicate or some text, and perhaps a path, in either order. */
record GrepArguments(NodeSettings flags, Argument test, Optional<Word> path) {
    private static final Pattern LIKE_A_FILE = Pattern.compile("(?is).+\\.(csv|tsv|jsonl?|ndjson)(\\.gz)?");

    private static final Pattern LIKE_A_PREDICATE =
            Pattern.compile("[\\s\\[(!]*+\\.[\\p{L}_][\\w.]*+\\s*+([<>=]|[!~]=)");

    /** Of two words the second is the path, as in a shell, unless the first looks more like one: by its form, or else by having no quotes. */
    static GrepArguments of(CommandArguments arguments, Variables variables) {
        List<Argument> rest = arguments.rest();
        Optional<Argument> bracket =
                rest.stream().filter(PipeSyntax.Bracket.class::isInstance).findFirst();
        List<Word> words = rest.stream()
                .filter(Word.class::isInstance)
                .map(Word.class::cast)
                .toList();
        if (rest.isEmpty() || rest.size() > 2 || words.size() + bracket.stream().count() < rest.size()) {
            throw new ValidationException(
                    rest.isEmpty()
                            ? arguments.command()
                            : rest.get(rest.size() - 1).text(),
                    "grep takes one [.field > 1] or one text, and at most one path");
        }
        if (bracket.isPresent()) {
            if (arguments.flags().has("key")) {
                throw new ValidationException(
                        bracket.get().text(),
                        "grep -k looks for text in the key: in a predicate, test ." + FieldNames.KEY);
            }
            return new GrepArguments(
                    arguments.flags(), bracket.get(), words.stream().findFirst());
        }
        for (Word word : words) {
            if (LIKE_A_PREDICATE
                            .matcher(word.text().value().replaceFirst("^[\"']", "") + (word.isQuoted() ? "" : "="))
                            .lookingAt()
                    && !looksLikePath(word.text().value())) {
                throw new ValidationException(
                        word.text(),
                        "a predicate goes in brackets, as in grep [.price > 5]. To look for text that starts with a dot, put it in quotes");
            }
        }
        ToIntFunction<Word> likeness =
                word -> looksLikePath(variables.text(word).value()) ? 2 : word.isQuoted() ? 0 : 1;
        int text = words.size() == 2 && likeness.applyAsInt(words.get(0)) > likeness.applyAsInt(words.get(1)) ? 1 : 0;
        return new GrepArguments(
                arguments.flags(),
                words.get(text),
                words.size() == 2 ? Optional.of(words.get(1 - text)) : Optional.empty());
    }

    static boolean looksLikePath(String text) {
        return LIKE_A_FILE.matcher(text).matches() || Connectors.looksLikeStream(text);
    }

    /** The settings of its filter node. */
    NodeSettings settings(Variables variables) {
        NodeSettings settings = NodeSettings.NONE.withFlag("invert", flags.has("invert"));
        if (!(test instanceof Word word)) {
            return settings.with(
                    "expression",
                    PredicateParser.parse(test.text(), variables, "").sql());
        }
        SourcedText text = variables.text(word);
        return flags.has("key")
                ? settings.with("expression", PipeConditions.contains(text.with(FieldNames.KEY), text.asLiteral()))
                : settings.with("text", text);
    }
}
