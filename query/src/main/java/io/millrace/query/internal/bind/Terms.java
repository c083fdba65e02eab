package io.millrace.query.internal.bind;

import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.query.internal.mask.ClearLiterals;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Creates and interns the terms of one SELECT, and records what is known about them. */
public final class Terms {
    /** An alias, a star or a BETWEEN multiplies what the parser counted, so the total has a limit of its own. */
    public static final int MAX_OPERATIONS = 100_000;

    private static final int MAX_DEPTH = 1000;

    private final Map<List<@Nullable Object>, Term> known = new HashMap<>();
    private final Map<Term, TimeUnit> epochUnits = new HashMap<>();
    private final Map<Term, Long> timeOffsetsNs = new HashMap<>();
    private final Map<Term, Long> rankBounds = new HashMap<>();
    private final Set<Object> usersCode = new LinkedHashSet<>();
    private final Set<Term> missedTies = new HashSet<>();
    private final Set<Term> timeTexts = new HashSet<>();
    private final Map<Term, TimeUnit> lengthUnits = new HashMap<>();
    private final NavigableMap<Integer, List<Span>> references = new TreeMap<>();
    private final WindowBounds window = new WindowBounds(this);
    private final Guards guards = new Guards();
    private final Map<Span, Expr.Literal> literals = new HashMap<>();
    private @Nullable ClearLiterals clearLiterals;
    private boolean takesTokens;
    private final ZoneId zone;
    private @Nullable List<Term> inputs;
    private final boolean hasDoubleExtremes;
    private Predicate<Span> countingCalls = call -> false;
    private Supplier<GeoIpFiles> geoIpFiles = () -> GeoIpFiles.NONE;

    public Terms(ZoneId zone) {
        this(zone, false);
    }

    public Terms(ZoneId zone, boolean hasDoubleExtremes) {
        this.zone = zone;
        this.hasDoubleExtremes = hasDoubleExtremes;
    }

    /** Whether min and max read STRING and JSON as DOUBLEs. */
    public boolean hasDoubleExtremes() {
        return hasDoubleExtremes;
    }

    /** The zone of times that are written with no offset, and of the parts of a date. */
    public ZoneId zone() {
        return zone;
    }

    public Guards guards() {
        return guards;
    }

    public WindowBounds window() {
        return window;
    }

    public Term input(Field field, Span span) {
        return inputs == null ? of(new Operation.Input(field), field.type(), span) : inputs.get(field.index());
    }

    /** From now on these terms stand for the input's fields, by position. So a SELECT can be bound to the rows beneath its subquery. */
    public void readInputsAs(List<Term> columns) {
        inputs = columns;
    }

    /** Notes that a term is the stream's time as a number of these units, so that it works as a TIMESTAMP too. */
    public void noteEpoch(Term term, TimeUnit unit) {
        epochUnits.put(term, unit);
    }

    /** Notes that a term is the time of its row, plus an offset. */
    public void noteTime(Term term, long offsetNs) {
        timeOffsetsNs.put(term, offsetNs);
        if (term.isText() && !epochUnits.containsKey(term)) {
            timeTexts.add(term);
        }
    }

    /** Whether a term is date-time text from the stream's time field. */
    public boolean isTimeText(Term term) {
        return timeTexts.contains(term);
    }

    /**
     * Notes that a result is one of another term's values, as with {@code max}, and so is a time if those are. Returns
     * the result.
     */
    public Term sameKind(Term result, Term values) {
        Optional.ofNullable(epochUnits.get(values)).ifPresent(unit -> epochUnits.put(result, unit));
        if (timeTexts.contains(values) && result.isText()) {
            timeTexts.add(result);
        }
        return result;
    }

    /** Notes that a term is the difference of two times, in this unit. Returns the term. */
    Term noteLength(Term term, TimeUnit unit) {
        lengthUnits.put(term, unit);
        return term;
    }

    public @Nullable TimeUnit lengthUnit(Term term) {
        return lengthUnits.get(term);
    }

    /** Normalizes a value for use as a key, so that the JSON numbers 1.0 and 1 are one key. */
    public Term asKey(Term term) {
        return term.kind() == FieldType.Kind.JSON && !term.isConstant()
                ? formula(Conversions.CASTS, "~.keyJson($0)", FieldType.JSON, term.span(), term)
                : term;
    }

    /** The term's offset from its row's time; null if it is not that time. */
    public @Nullable Long timeOffsetNs(Term term) {
        return timeOffsetsNs.get(term);
    }

    /** Whether rows arrive in this term's order, apart from their stream's known disorder. */
    public boolean isTime(Term term) {
        return timeOffsetsNs.containsKey(term)
                || term.operation() instanceof Operation.WindowBound
                || term.operation() == Operation.Stamp.CLOCK;
    }

    /**
     * Notes that a part of the query refers to definitions elsewhere: an alias to its expression, or a window's name to
     * its definition.
     */
    public void noteReference(Span place, List<Span> definitions) {
        references.put(place.start(), definitions);
    }

    /**
     * A term's text, with the definitions and the zone that affect its value. It enters step signatures, so that state
     * saved under one meaning is not loaded under another.
     */
    public String meaning(Term term) {
        List<Span> parts = new ArrayList<>(List.of(term.span()));
        Set<Span> seen = new HashSet<>(parts);
        for (int i = 0; i < parts.size(); i++) {
            references.subMap(parts.get(i).start(), parts.get(i).end()).values().stream()
                    .flatMap(List::stream)
                    .filter(seen::add)
                    .forEach(parts::add);
        }
        return parts.stream().map(Span::text).collect(Collectors.joining(" with "))
                + (zone.equals(ZoneOffset.UTC) ? "" : " in " + zone);
    }

    /** Notes that no row is wanted whose {@link Operation.Rank} is above this. */
    public void noteRankBound(Term rank, long bound) {
        rankBounds.merge(rank, bound, Math::min);
    }

    /** Says for which calls of {@code row_number} a journal has a count of rows, where a rank would need the rows themselves. */
    public void noteCountingCalls(Predicate<Span> calls) {
        countingCalls = calls;
    }

    public boolean mustCount(Span call) {
        return countingCalls.test(call);
    }

    public @Nullable Long rankBound(Term rank) {
        return rankBounds.get(rank);
    }

    /** Notes a check of order, whose ties an aggregate should count and can't wait for. */
    public void noteMissedTies(Term check) {
        missedTies.add(check);
    }

    public boolean missesTies(Term check) {
        return missedTies.contains(check);
    }

    /** Notes a user's function, whose class is part of the pipeline's version. */
    public void noteUsersCode(Object function) {
        usersCode.add(function);
    }

    /** The supplier is asked only by a call that reads the files, which makes them part of the pipeline's version. */
    public void findGeoIpFilesBy(Supplier<GeoIpFiles> files) {
        geoIpFiles = files;
    }

    public GeoIpFiles geoIpFiles() {
        return geoIpFiles.get();
    }

    /** Without a collector, a clear value that is compared with a masked field is refused. */
    public void collectClearLiteralsIn(@Nullable ClearLiterals collector) {
        clearLiterals = collector;
    }

    @Nullable
    ClearLiterals clearLiterals() {
        return clearLiterals;
    }

    void noteLiteral(Expr.Literal literal) {
        literals.put(literal.span(), literal);
    }

    /** Null if the operand is not itself a literal, though it may name one. */
    Expr.@Nullable Literal literalOf(Operand operand) {
        return literals.get(operand.span());
    }

    /** Makes formulas that are known to give of tokens what they would of the values. Any other formula refuses a masked argument. */
    public Term onTokens(Supplier<Term> formulas) {
        boolean before = takesTokens;
        takesTokens = true;
        try {
            return formulas.get();
        } finally {
            takesTokens = before;
        }
    }

    /** Refuses a masked value in a place that needs more than its token. */
    public static void refuseTokens(Term value, String user, Span span) {
        if (value.type().holdsTokens()) {
            throw new ValidationException(
                    span,
                    user + " needs the clear value of "
                            + (value.operation() instanceof Operation.Input input
                                    ? input.field().name()
                                    : value.span().brief())
                            + ", which is masked: "
                            + (value.type().isMasked()
                                    ? "select its token, which is a hash already, or compare it with =, <> or IN, group by it, join on it or count it. For its digits, declare it STRING MASKED KEEP FIRST 6 AS bin KEEP LAST 4 AS last4"
                                    : "select its tokens, or give them to array_length or array_contains"));
        }
    }

    public Set<Object> usersCode() {
        return usersCode;
    }

    public @Nullable TimeUnit epochUnit(Term term) {
        return epochUnits.get(term);
    }

    public Term constant(@Nullable Object value, FieldType type, Span span) {
        return of(new Operation.Constant(value), type, span);
    }

    public Term truth(boolean value, Span span) {
        return constant(value, FieldType.BOOLEAN, span);
    }

    public Term formula(String java, FieldType type, Span span, Term... arguments) {
        return of(new Operation.Formula(java, ""), type, span, arguments);
    }

    /** A formula in which {@code ~} is a site of its own. */
    public Term formula(CallSite.Maker site, String java, FieldType type, Span span, Term... arguments) {
        return of(new Operation.Formula(java, "", site, false), type, span, arguments);
    }

    /** A term with its parts changed, from the innermost outwards. It looks only inside those that it {@code enters}. */
    public Term rewritten(Term root, Predicate<Term> enters, UnaryOperator<Term> change) {
        Map<Term, Term> done = new HashMap<>();
        Deque<Term> waiting = new ArrayDeque<>(List.of(root));
        while (!waiting.isEmpty()) {
            Term term = waiting.element();
            List<Term> parts = enters.test(term) ? term.arguments() : List.of();
            List<Term> open =
                    parts.stream().filter(part -> !done.containsKey(part)).toList();
            open.forEach(waiting::push);
            if (open.isEmpty()) {
                Term same = parts.isEmpty()
                        ? term
                        : intern(
                                term.operation(),
                                term.type(),
                                term.span(),
                                parts.stream().map(done::get).toList());
                done.put(waiting.pop(), change.apply(same));
            }
        }
        return Objects.requireNonNull(done.get(root));
    }

    /** The same conversion, giving NULL where it would fail. */
    public Term forgiving(Term term) {
        return term.operation() instanceof Operation.Formula formula
                ? intern(
                        new Operation.Formula(formula.java(), formula.nullIf(), formula.site(), true, formula.high()),
                        term.type(),
                        term.span(),
                        term.arguments())
                : term;
    }

    public Term isNull(Term term, Span span) {
        return of(new Operation.IsNull(), FieldType.BOOLEAN, span, term);
    }

    public Term isPresent(Term term, Span span) {
        return not(isNull(term, span), span);
    }

    public Term not(Term condition, Span span) {
        return formula("!$0", FieldType.BOOLEAN, span, condition);
    }

    /** The condition, with FALSE in place of NULL. */
    public Term isTrue(Term condition, Span span) {
        return coalesce(List.of(condition, truth(false, span)), span);
    }

    public Term all(List<Term> conditions, Span span) {
        return conditions.isEmpty() ? truth(true, span) : balanced(new Operation.Logic(false), conditions, span);
    }

    public Term any(List<Term> conditions, Span span) {
        return conditions.isEmpty() ? truth(false, span) : balanced(new Operation.Logic(true), conditions, span);
    }

    /** The first that is not NULL, of values of one type. */
    public Term coalesce(List<Term> values, Span span) {
        return balanced(Operation.Choice.COALESCE, values, span);
    }

    /** The value of the first condition that is TRUE. The values are of one type, and there is one more of them for ELSE. */
    public Term choice(List<Term> conditions, List<Term> values, Span span) {
        Term otherwise = values.get(conditions.size());
        List<Term> branches = IntStream.range(0, conditions.size())
                .mapToObj(i -> of(Operation.Choice.WHEN, otherwise.type(), span, conditions.get(i), values.get(i)))
                .toList();
        return of(
                Operation.Choice.CASE,
                otherwise.type(),
                span,
                balanced(Operation.Choice.BRANCHES, branches, span),
                otherwise);
    }

    public Term choice(Term condition, Term then, Term otherwise, Span span) {
        return choice(List.of(condition), List.of(then, otherwise), span);
    }

    /** The value where the condition is TRUE, and else NULL. */
    public Term onlyIf(Term condition, Term value, Span span) {
        return choice(condition, value, constant(null, value.type(), span), span);
    }

    public Term of(Operation operation, FieldType type, Span span, Term... arguments) {
        return of(operation, type, span, List.of(arguments));
    }

    public Term of(Operation operation, FieldType type, Span span, List<Term> arguments) {
        if (operation instanceof Operation.Formula && !takesTokens) {
            arguments.stream()
                    .filter(argument -> argument.type().holdsTokens())
                    .forEach(masked -> refuseTokens(masked, span.brief(), span));
        }
        return intern(operation, type, span, arguments);
    }

    private Term intern(Operation operation, FieldType type, Span span, List<Term> arguments) {
        List<Term> list = List.copyOf(arguments);
        Set<Integer> clauses = guards.ofNew(operation);
        Term term = known.computeIfAbsent(
                Arrays.asList(operation, type, list, clauses), key -> new Term(operation, type, list, span));
        guards.note(term, clauses);
        checkSize(term.size(), span);
        if (term.depth() > MAX_DEPTH) {
            throw new ValidationException(
                    span,
                    "with its aliases written out, the query is nested more than " + MAX_DEPTH
                            + " operations deep: compute a part in a subquery");
        }
        return term;
    }

    public static void checkSize(long operations, Span span) {
        if (operations > MAX_OPERATIONS) {
            throw new ValidationException(
                    span,
                    "the query has more than " + MAX_OPERATIONS
                            + " operations once it is written out, since an alias, and what BETWEEN, nullif or a CASE with a subject tests, counts at each use: compute parts in a subquery");
        }
    }

    /** Builds a balanced tree, in which a row that is decided early skips the rest in a few jumps. */
    private Term balanced(Operation operation, List<Term> parts, Span span) {
        int count = parts.size();
        return count == 1
                ? parts.get(0)
                : of(
                        operation,
                        parts.get(0).type(),
                        span,
                        balanced(operation, parts.subList(0, count / 2), span),
                        balanced(operation, parts.subList(count / 2, count), span));
    }
}
