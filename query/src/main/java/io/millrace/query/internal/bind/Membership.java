package io.millrace.query.internal.bind;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.NumberSet;
import io.millrace.query.internal.runtime.TextSet;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.FieldType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Binds IN. A list's literals are found by binary search, and its other elements are compared in turn. */
final class Membership {
    private final Binder binder;
    private final Terms terms;
    private final SortedSet<BigDecimal> numbers = new TreeSet<>();
    private final SortedSet<BigDecimal> times = new TreeSet<>();
    private final Set<String> texts = new LinkedHashSet<>();
    private final List<Term> others = new ArrayList<>();

    Membership(Binder binder) {
        this.binder = binder;
        this.terms = binder.terms();
    }

    Term apply(Operand given, List<Expr> elements, Span span) {
        List<Operand> all = binder.conversions()
                .withTokens(Stream.concat(Stream.of(given), elements.stream().map(binder::operand))
                        .toList());
        Operand value = all.get(0);
        for (Operand element : all.subList(1, all.size())) {
            if (!keep(value.term(), element)) {
                others.add(binder.comparisons().apply(value, BinaryOperator.EQUAL, element, element.span()));
                Terms.checkSize(others.size(), span);
            }
        }
        List<Term> tests = new ArrayList<>();
        Term term = value.term();
        if (!texts.isEmpty()) {
            TextSet.Values sorted = TextSet.Values.of(texts);
            CallSite.Maker site = new CallSite.Maker(TextSet.class, texts, context -> new TextSet(context, sorted));
            Term text = binder.conversions().toKeyText(term, span);
            tests.add(terms.onTokens(() -> terms.formula(site, "~.has($0)", FieldType.BOOLEAN, span, text)));
        }
        if (!numbers.isEmpty()) {
            boolean exact = term.isExact() || term.kind() == FieldType.Kind.TIMESTAMP;
            tests.add(terms.formula(siteOf(numbers), exact ? "~.has(#0)" : "~.has($0)", FieldType.BOOLEAN, span, term));
        }
        if (!times.isEmpty()) {
            tests.add(terms.formula(siteOf(times), "~.hasTime($0)", FieldType.BOOLEAN, span, term));
        }
        tests.addAll(others);
        return terms.any(tests, span);
    }

    private static CallSite.Maker siteOf(SortedSet<BigDecimal> values) {
        List<BigDecimal> list = List.copyOf(values);
        NumberSet.Values sorted = NumberSet.Values.of(list);
        return new CallSite.Maker(NumberSet.class, list, context -> new NumberSet(context, sorted));
    }

    /** Adds an element to a set for binary search, and returns false if it has to be compared by itself. */
    private boolean keep(Term value, Operand element) {
        Term literal = element.term();
        if (literal.constant() instanceof String text && value.isText() && new Literals(terms).parsesAsTime(text)) {
            times.add(new BigDecimal(String.valueOf(binder.conversions()
                    .toTimestamp(element, "IN", element.span())
                    .constant())));
            return true;
        }
        if (literal.constant() instanceof String text && value.isText()) {
            // JSON numbers are looked up in normalized form, so only such a literal can match.
            boolean plain = value.kind() == FieldType.Kind.STRING
                    || !Literals.parsesAsNumber(text)
                    || text.matches("0|-?[1-9]\\d*|-?(0|[1-9]\\d*)\\.\\d*[1-9]");
            if (plain) {
                texts.add(text);
            }
            return plain;
        }
        if (literal.constant() instanceof Double number
                && Math.abs(number) < 0x1p53
                && (value.kind() == FieldType.Kind.DOUBLE || value.kind() == FieldType.Kind.BIGINT)
                && Literals.digits(BigDecimal.valueOf(number)) <= FieldType.MAX_PRECISION) {
            BigDecimal exact = BigDecimal.valueOf(number);
            numbers.add(exact.setScale(Math.max(0, exact.scale())));
            return true;
        }
        if (literal.constant() instanceof String text && value.isNumber() && Literals.parsesAsNumber(text)) {
            literal = binder.conversions().toNumber(element, "IN", element.span());
        } else if (literal.constant() instanceof String && value.kind() == FieldType.Kind.TIMESTAMP) {
            literal = binder.conversions().toTimestamp(element, "IN", element.span());
        }
        boolean fits = value.kind() == FieldType.Kind.TIMESTAMP
                ? literal.kind() == FieldType.Kind.TIMESTAMP
                : (literal.isExact() && (value.isNumber() || value.isText()));
        if (fits && literal.constant() != null) {
            numbers.add(new BigDecimal(literal.constant().toString()));
            return true;
        }
        return false;
    }
}
