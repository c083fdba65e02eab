package io.millrace.query.internal.bind;

import io.millrace.query.internal.mask.ClearLiterals;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.Casts;
import io.millrace.query.internal.runtime.TextJoiner;
import io.millrace.query.internal.runtime.json.JsonDocuments;
import io.millrace.query.internal.runtime.text.SeparatedParts;
import io.millrace.query.internal.runtime.time.DayTimes;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import io.millrace.row.FieldType.Kind;
import io.millrace.row.MaskKey;
import io.millrace.row.internal.TokenShape;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * SQL's implicit conversions. A literal is converted at once, so that a wrong one is refused with its position. Other
 * values are converted for each row, and a failure then names {@code site}. {@code user} is the operator or function,
 * for error messages.
 */
public final class Conversions {
    static final CallSite.Maker CASTS = CallSite.Maker.of(Casts.class, Casts::new);

    private static final CallSite.Maker JOINER = CallSite.Maker.of(TextJoiner.class, TextJoiner::new);
    private static final String JOIN = "~.join($0, $1)";
    private static final int BIGINT_DIGITS = 19;

    private final Terms terms;
    private final Literals literals;

    Conversions(Terms terms, Literals literals) {
        this.terms = terms;
        this.literals = literals;
    }

    /** A BIGINT, DOUBLE or DECIMAL. */
    public Term toNumber(Operand operand, String user, Span site) {
        Term term = operand.term();
        if (term.isNumber()) {
            return term;
        }
        if (term.isNullConstant()) {
            return terms.constant(null, FieldType.BIGINT, operand.span());
        }
        if (term.constant() instanceof String text) {
            if (!Literals.parsesAsNumber(text)) {
                throw new ValidationException(
                        operand.span(),
                        user + " needs a number, but " + Span.quote(text)
                                + " is not one: write a number or, for a field, its name in `backticks`");
            }
            return literals.number(text, operand.span());
        }
        if (term.isText()) {
            return terms.formula("scalars.toDouble(@, $0)", FieldType.DOUBLE, site, term);
        }
        throw new ValidationException(
                operand.span(),
                user + " needs a number, but " + operand.described() + ": "
                        + (term.kind() == Kind.TIMESTAMP
                                ? "move a time with + INTERVAL '5' MINUTE, or CAST it AS BIGINT for its nanoseconds"
                                : "give it a number, or numeric text"));
    }

    /** The nearest DOUBLE to a number. */
    public Term toDouble(Term number) {
        if (number.kind() == Kind.DOUBLE) {
            return number;
        }
        Object constant = number.constant();
        if (constant != null) {
            return terms.constant(Double.parseDouble(constant.toString()), FieldType.DOUBLE, number.span());
        }
        String java = number.kind() == Kind.BIGINT ? "(double) $0" : "exact.toDouble(#0)";
        return terms.formula(java, FieldType.DOUBLE, number.span(), number);
    }

    /** A BIGINT. Any other number must be whole. */
    public Term toWhole(Operand operand, String user, Span site) {
        return toExact(operand, FieldType.BIGINT, RoundingMode.UNNECESSARY, user, site);
    }

    /** A BIGINT or a DECIMAL, from a number or from text, which keeps all its digits. */
    public Term toExact(Operand operand, FieldType type, RoundingMode mode, String user, Span site) {
        Term given = operand.term();
        Term term = given.isText() && !given.isConstant() ? given : toNumber(operand, user, site);
        if (ElasticTypes.isOf(term, type)) {
            return term;
        }
        if (term.isNullConstant()) {
            return terms.constant(null, type, operand.span());
        }
        if (term.constant() != null) {
            return literals.rescaled(term, type, mode, user, operand.span());
        }
        String target = type.precision() + ", " + type.scale() + ", java.math.RoundingMode." + mode.name();
        return terms.formula(CASTS, "~.rescale(" + (term.isExact() ? "#0, " : "$0, ") + target + ")", type, site, term);
    }

    public Term toBoolean(Operand operand, String user) {
        Term term = operand.term();
        if (term.kind() == Kind.BOOLEAN) {
            return term;
        }
        if (term.isNullConstant()) {
            return terms.constant(null, FieldType.BOOLEAN, operand.span());
        }
        if (term.kind() == Kind.JSON) {
            return terms.formula("scalars.toBoolean(@, $0)", FieldType.BOOLEAN, operand.span(), term);
        }
        throw new ValidationException(
                operand.span(),
                user + " needs a condition, but " + operand.described() + ": compare it with something");
    }

    /** Whether {@link #toTimestamp} takes it: a TIMESTAMP, text, or the stream's time as a number. */
    public boolean canBeTime(Term term) {
        return term.kind() == Kind.TIMESTAMP || term.isText() || terms.epochUnit(term) != null;
    }

    public Term toTimestamp(Operand operand, String user, Span site) {
        Term term = operand.term();
        TimeUnit unit = terms.epochUnit(term);
        if (!canBeTime(term)) {
            throw new ValidationException(
                    operand.span(),
                    user + " needs a time, but " + operand.described()
                            + ": give a TIMESTAMP or date-time text, or convert seconds with to_timestamp()");
        }
        if (term.kind() == Kind.TIMESTAMP) {
            return term;
        }
        if (term.isConstant()) {
            return term.constant() instanceof String text
                    ? literals.timestamp(text, operand.span())
                    : terms.constant(null, FieldType.TIMESTAMP, operand.span());
        }
        return unit == null
                ? terms.formula("scalars.toTimestamp(@, $0)", FieldType.TIMESTAMP, site, withBareDate(term))
                : fromEpoch(term, unit, site);
    }

    /** A day, as a TIMESTAMP, at a time of day that is text. */
    public Term atTimeOfDay(Term day, Term text, Span site) {
        return terms.formula(DayTimes.MAKER, "~.at($0, ~.timeOfDay($1))", FieldType.TIMESTAMP, site, day, text);
    }

    /**
     * Text that is about to be read as a time. A file's column of dates is a TIMESTAMP, so where one is in a concatenation, as in
     * {@code day || ' ' || time}, it is written as the date that it was.
     */
    public Term withBareDate(Term text) {
        if (!isConcatenation(text)) {
            return text;
        }
        return terms.rewritten(
                text,
                part -> isConcatenation(part) || part.operation() == Operation.Choice.COALESCE,
                part -> isWrittenTime(part)
                        ? terms.formula(
                                DayTimes.MAKER,
                                "~.dateText($0)",
                                FieldType.STRING,
                                part.span(),
                                part.arguments().get(0))
                        : part);
    }

    private static boolean isConcatenation(Term term) {
        return isJoined(term)
                || (term.operation() instanceof Operation.Formula formula
                        && formula.site() != null
                        && formula.site().type() == SeparatedParts.class);
    }

    private boolean isWrittenTime(Term text) {
        return text.arguments().size() == 1
                && text.arguments().get(0).kind() == Kind.TIMESTAMP
                && text.equals(toText(text.arguments().get(0), text.span()));
    }

    /** A TIMESTAMP from a number of units since 1970. Text may hold such a number, or a date and time. */
    public Term fromEpoch(Term number, TimeUnit unit, Span site) {
        String java = "~.epochNs(" + (number.isExact() ? "#0, " : "$0, ") + unit.toNanos(1) + "L)";
        return terms.formula(CASTS, java, FieldType.TIMESTAMP, site, withBareDate(number));
    }

    /** The same, for a unit whose length is a BIGINT. */
    public Term fromEpoch(Term number, Term unitNs, Span site) {
        return terms.formula(
                CASTS,
                "~.epochNs(" + (number.isExact() ? "#0" : "$0") + ", $1)",
                FieldType.TIMESTAMP,
                site,
                number,
                unitNs);
    }

    /** Formats any value as a STRING, as results do. A JSON string gives its content. */
    public Term toText(Term term, Span site) {
        Terms.refuseTokens(term, site.brief(), site);
        return term.kind() == Kind.STRING ? term : formatted(term, FieldType.STRING, site);
    }

    /** A STRING or JSON value as lookup text, in which JSON numbers are normalized: 1.0 is 1. */
    public Term toKeyText(Term text, Span site) {
        return text.kind() == Kind.STRING ? text : terms.formula(CASTS, "~.keyText($0)", FieldType.STRING, site, text);
    }

    /** JSON as it is, for a key that is joined to a number. A string such as "007" fails its row. */
    public Term refusingCodes(Term json, Span site) {
        return terms.formula(CASTS, "~.unlessCode($0)", FieldType.JSON, site, json);
    }

    /** Any value as JSON. A STRING becomes a JSON string. */
    public Term toJson(Term term, Span site) {
        return term.kind() == Kind.JSON ? term : formatted(term, FieldType.JSON, site);
    }

    /** The same for an element of an array, which may be a token. */
    public Term toElement(Term term, Span site) {
        return term.type().isMasked()
                ? terms.onTokens(() -> formatted(term, FieldType.MASKED_JSON, site))
                : toJson(term, site);
    }

    /** Retypes a STRING that is known to hold JSON, with no check. */
    public Term asJson(Term term, Span site) {
        return terms.formula(CASTS, "~.asJson($0)", FieldType.JSON, site, term);
    }

    /** Parses a STRING as JSON. Other text fails its row. */
    public Term parseJson(Term string, Span site) {
        return terms.formula(
                CallSite.Maker.of(JsonDocuments.class, JsonDocuments::new),
                "~.parse($0)",
                FieldType.JSON,
                site,
                string);
    }

    /** Two STRINGs end to end; NULL if either is. */
    public Term join(Term first, Term second, Span site) {
        return terms.formula(JOINER, JOIN, FieldType.STRING, site, first, second);
    }

    static boolean isJoined(Term term) {
        return term.operation() instanceof Operation.Formula formula
                && formula.java().equals(JOIN);
    }

    /** The sum of two texts if both are numbers, and else their concatenation. */
    Term addOrJoin(Term first, Term second, Span site) {
        return terms.formula(JOINER, "~.plus($0, $1)", FieldType.JSON, site, first, second);
    }

    /**
     * Converts the values to a common type: their own, the widest of their number types, TIMESTAMP for times mixed with
     * time literals, or else JSON, which holds any value.
     */
    public List<Term> toOneType(List<Operand> operands, String user, Span site) {
        List<Operand> alike = withTokens(operands);
        FieldType type = commonType(alike.stream().map(Operand::term).toList());
        return alike.stream().map(operand -> to(type, operand, user, site)).toList();
    }

    /** Values that are compared, or that stand in for each other. If one is masked, the literals become tokens, and any other clear value is refused. */
    public List<Operand> withTokens(List<Operand> operands) {
        for (Operand masked : operands) {
            if (masked.term().type().holdsTokens()) {
                return operands.stream()
                        .map(operand -> new Operand(
                                asToken(
                                        operand,
                                        masked.term().type(),
                                        masked.span().brief()),
                                operand.span()))
                        .toList();
            }
        }
        return operands;
    }

    private Term asToken(Operand operand, FieldType type, String masked) {
        Term term = operand.term();
        Span span = operand.span();
        if (term.type().equals(type) || term.isNullConstant()) {
            return term.type().equals(type) ? term : terms.constant(null, type, span);
        }
        if (!type.isMasked() || term.type().holdsTokens()) {
            throw new ValidationException(
                    span,
                    operand.described() + " and " + masked + " is " + type
                            + ", which don't go together: seek a value among tokens with array_contains");
        }
        Expr.Literal literal = terms.literalOf(operand);
        boolean isText = literal != null && term.constant() instanceof String;
        if (literal == null
                || !(isText
                        || (literal.kind() == Expr.LiteralKind.NUMBER
                                && literal.text().matches("\\d+")))) {
            boolean isField =
                    term.operation() instanceof Operation.Input || term.operation() instanceof Operation.RightInput;
            throw new ValidationException(
                    span,
                    masked + " is masked and " + (masked.equals(span.brief()) ? "the other side's " : "") + span.brief()
                            + " is not, so no token would equal it: "
                            + (isField
                                    ? "declare the field that it comes from as STRING MASKED too, in its own input's schema"
                                    : "write a value in quotes just here, or name another field that is STRING MASKED"));
        }
        if (MaskKey.isToken(literal.text())) {
            return terms.constant(literal.text(), type, span);
        }
        ClearLiterals collected = terms.clearLiterals();
        if (collected == null) {
            throw new ValidationException(
                            span, masked + " is masked, and no clear value can stand beside it here: write its token")
                    .withoutLiterals();
        }
        collected.add(literal);
        // A trial's terms are thrown away. Like a token, this one passes for no number or time.
        return terms.constant(TokenShape.PREFIX + literal.text(), type, span);
    }

    /** Converts to a type with no loss, except a DOUBLE's rounding. */
    public Term to(FieldType type, Operand operand, String user, Span site) {
        Term term = operand.term();
        if (ElasticTypes.isOf(term, type)) {
            return term;
        }
        if (term.isNullConstant()) {
            return terms.constant(null, type, operand.span());
        }
        if (type.holdsTokens()) {
            return asToken(operand, type, "what " + user + " takes");
        }
        Terms.refuseTokens(term, user, site);
        return switch (type.kind()) {
            case BOOLEAN -> toBoolean(operand, user);
            case BIGINT, DECIMAL -> toExact(operand, type, RoundingMode.UNNECESSARY, user, site);
            case DOUBLE -> toDouble(toNumber(operand, user, site));
            case TIMESTAMP -> toTimestamp(operand, user, site);
            case STRING -> toText(term, site);
            case JSON -> toJson(term, site);
            case BYTES -> terms.formula("$0", type, site, toText(term, site));
        };
    }

    public FieldType commonType(List<Term> values) {
        List<Term> known =
                values.stream().filter(term -> !term.isNullConstant()).toList();
        if (known.isEmpty()) {
            return values.get(0).type();
        }
        if (known.stream().allMatch(Term::isExact)
                && known.stream().anyMatch(term -> term.type().isElastic())) {
            return ElasticTypes.common(known);
        }
        if (known.stream().map(Term::type).distinct().count() == 1) {
            return known.get(0).type();
        }
        if (known.stream().allMatch(Term::isExact)) {
            int scale =
                    known.stream().mapToInt(term -> term.type().scale()).max().orElseThrow();
            int whole = known.stream().mapToInt(Conversions::wholeDigits).max().orElseThrow();
            return FieldType.decimal(Math.min(FieldType.MAX_PRECISION, Math.max(1, whole + scale)), scale);
        }
        if (known.stream().allMatch(Term::isNumber)) {
            return FieldType.DOUBLE;
        }
        boolean times = known.stream()
                .allMatch(term -> term.kind() == Kind.TIMESTAMP
                        || (term.constant() instanceof String text && literals.parsesAsTime(text)));
        return times ? FieldType.TIMESTAMP : FieldType.JSON;
    }

    static int wholeDigits(Term term) {
        if (term.constant() instanceof Long value) {
            return BigDecimal.valueOf(value).precision();
        }
        return term.kind() == Kind.BIGINT
                ? BIGINT_DIGITS
                : term.type().expectedPrecision() - term.type().scale();
    }

    private Term formatted(Term term, FieldType type, Span site) {
        if (term.isNullConstant()) {
            return terms.constant(null, type, term.span());
        }
        String asJson = ", " + (type.kind() == Kind.JSON) + ")";
        String java = switch (term.kind()) {
            case BOOLEAN -> "~.booleanText($0" + asJson;
            case BIGINT, DECIMAL -> (term.type().isElastic() ? "~.trimmedText(#0" : "~.decimalText(#0") + asJson;
            case DOUBLE -> "~.doubleText($0" + asJson;
            case TIMESTAMP -> "~.timeText($0" + asJson;
            case BYTES -> "~.bytesText($0" + asJson;
            case STRING -> "~.quoted($0)";
            case JSON -> "~.unquoted($0)";
        };
        return terms.formula(CASTS, java, type, site, term);
    }
}
