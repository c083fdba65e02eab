package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.PipeConditions;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns what stands in a pipe's brackets into SQL. Its operators bind as in C. */
public final class PredicateParser {
    private static final int MAX_NESTING = 40;
    private static final int MAX_OPERANDS = 5000;
    private static final Pattern START = Pattern.compile("[\\s(!\\[]*+\\.\\D");
    private static final Pattern NUMBER =
            Pattern.compile("(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?(?![\\p{L}_])");
    private static final Pattern BARE = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*+");
    private static final Pattern AND = Pattern.compile("&&|(?i:and)\\b");
    private static final Pattern OR = Pattern.compile("\\|\\||(?i:or)\\b");
    private static final Pattern COMPARISON = Pattern.compile("==|!=|<>|<=|>=|~=|<|>|=");
    private static final Pattern SUM = Pattern.compile("[-+]");
    private static final Pattern PRODUCT = Pattern.compile("[*/%]");

    private final PipeScanner in;
    private final Variables variables;
    private final String qualifier;
    private int depth;
    private int operands;

    /**
     * A part of a predicate.
     *
     * @param operator the SQL between its parts, or empty
     * @param usesRow whether it reads the row of the block that it stands in
     */
    record Term(SourcedText sql, String operator, List<Term> parts, boolean usesFields, boolean usesRow) {
        static Term of(SourcedText sql, String operator, List<Term> parts) {
            return new Term(
                    sql,
                    operator,
                    parts,
                    parts.stream().anyMatch(Term::usesFields),
                    parts.stream().anyMatch(Term::usesRow));
        }

        Stream<Term> conjuncts() {
            return operator.equals("AND") ? parts.stream().flatMap(Term::conjuncts) : Stream.of(this);
        }
    }

    private PredicateParser(SourcedText source, Variables variables, String qualifier) {
        this.in = new PipeScanner(source);
        this.variables = variables;
        this.qualifier = qualifier;
    }

    /** Whether a filter's expression starts as only a predicate does, and not SQL. */
    public static boolean isPredicate(String expression) {
        return START.matcher(expression).lookingAt();
    }

    /** A file's predicate, with or without its brackets. */
    public static SourcedText sql(SourcedText predicate) {
        String text = predicate.value();
        boolean bracketed = text.strip().startsWith("[") && text.strip().endsWith("]");
        return parse(
                        bracketed ? predicate.slice(text.indexOf('[') + 1, text.lastIndexOf(']')) : predicate,
                        Variables.NONE,
                        "")
                .sql;
    }

    /** The qualifier goes before each field. */
    static Term parse(SourcedText source, Variables variables, String qualifier) {
        PredicateParser parser = new PredicateParser(source, variables, qualifier);
        Term whole = parser.either();
        if (!parser.in.atEnd()) {
            throw new ValidationException(
                    parser.in.here(),
                    "didn't expect " + parser.in.found()
                            + " here: the operators are == != < <= > >= ~= && || and !, and text goes in quotes");
        }
        return whole;
    }

    private Term either() {
        return chain(OR, "OR", () -> chain(AND, "AND", this::negation));
    }

    private Term negation() {
        in.skip(true);
        SourcedText sign = in.here();
        if (in.take("!")) {
            Term negated = nested(this::negation);
            return Term.of(sign.compose("NOT (", negated.sql, ")"), "", List.of(negated));
        }
        Term left = sum();
        return in.take(COMPARISON)
                .map(operator -> comparison(left, operator, sum()))
                .orElse(left);
    }

    private static Term comparison(Term left, SourcedText operator, Term right) {
        if (left.sql.charAt(0) == '"' || (right.sql.charAt(0) == '"' && !left.usesFields && !left.usesRow)) {
            SourcedText word = left.sql.charAt(0) == '"' ? left.sql : right.sql;
            throw new ValidationException(
                    word,
                    "a field starts with a dot: write ." + word.value().split("\"", -1)[1] + ", or put text in quotes");
        }
        List<Term> both = List.of(left, right);
        String sign = operator.value().equals("==") ? "=" : operator.value();
        if (sign.equals("~=")) {
            return Term.of(PipeConditions.contains(left.sql, right.sql), "", both);
        }
        Term value = left.sql.value().equals("NULL") ? right : left;
        if (both.stream().anyMatch(side -> side.sql.value().equals("NULL"))
                && Set.of("=", "!=", "<>").contains(sign)) {
            return Term.of(operator.compose(value.sql, sign.equals("=") ? " IS NULL" : " IS NOT NULL"), "", both);
        }
        return Term.of(operator.compose(left.sql, " " + sign + " ", right.sql), sign, both);
    }

    private Term sum() {
        return chain(SUM, "", () -> chain(PRODUCT, "", this::operand));
    }

    /** An operator with no name is the same in SQL. */
    private Term chain(Pattern operator, String name, Supplier<Term> next) {
        List<Term> parts = new ArrayList<>(List.of(next.get()));
        List<SourcedText> sql = new ArrayList<>(List.of(parts.get(0).sql));
        for (Optional<SourcedText> sign = in.take(operator); sign.isPresent(); sign = in.take(operator)) {
            parts.add(next.get());
            sql.add(name.isEmpty() ? sign.get() : sign.get().with(name));
            sql.add(parts.get(parts.size() - 1).sql);
        }
        return parts.size() == 1 ? parts.get(0) : Term.of(sql.get(0).join(" ", sql), name, parts);
    }

    private Term operand() {
        in.skip(true);
        SourcedText start = in.here();
        if (++operands > MAX_OPERANDS) {
            throw new ValidationException(
                    start, "the predicate has more than " + MAX_OPERANDS + " operands: join a table of values instead");
        }
        Term term;
        if (in.take("(")) {
            Term inner = nested(this::either);
            if (!in.take(")")) {
                throw new ValidationException(in.here(), "expected ) but found " + in.found());
            }
            term = new Term(
                    start.compose("(", inner.sql, ")"), inner.operator, inner.parts, inner.usesFields, inner.usesRow);
        } else if (in.take("-")) {
            Term negative = nested(this::operand);
            term = Term.of(start.compose("- ", negative.sql), "", List.of(negative));
        } else {
            term = value();
        }
        in.skip(true);
        return term;
    }

    private Term value() {
        SourcedText start = in.here();
        Optional<SourcedText> number = in.take(NUMBER);
        if (number.isPresent()) {
            return new Term(number.get(), "", List.of(), false, false);
        }
        SourcedText path = in.takeTo(FieldNames.endOfPath(in.source.value(), in.at));
        if (path.length() > 0) {
            return new Term(path.compose(qualifier, FieldNames.sql(path)), "", List.of(), true, false);
        }
        boolean isQuoted = in.sees("\"") || in.sees("'");
        List<PipeSyntax.Piece> pieces =
                isQuoted ? in.quoted() : in.variable().stream().toList();
        if (!pieces.isEmpty()) {
            PipeSyntax.Word word = new PipeSyntax.Word(start, pieces, isQuoted);
            return new Term(variables.sql(word), "", List.of(), false, variables.usesRow(word));
        }
        SourcedText bare = in.take(BARE)
                .orElseThrow(() -> new ValidationException(
                        start, "expected a .field, a number or text in quotes, but found " + in.found()));
        String keyword = bare.value().toUpperCase(Locale.ROOT);
        if (in.sees("(")) {
            throw new ValidationException(
                    bare, "a predicate calls no functions: use sql \"SELECT * FROM rows WHERE ...\"");
        }
        // SQL takes this for text unless a field has that name, and then asks which is meant.
        return new Term(
                bare.with(Set.of("TRUE", "FALSE", "NULL").contains(keyword) ? keyword : '"' + bare.value() + '"'),
                "",
                List.of(),
                false,
                false);
    }

    private Term nested(Supplier<Term> inner) {
        if (++depth > MAX_NESTING) {
            throw new ValidationException(
                    in.here(),
                    "the predicate is nested more than " + MAX_NESTING + " deep: write it with fewer parentheses");
        }
        Term term = inner.get();
        depth--;
        return term;
    }
}
