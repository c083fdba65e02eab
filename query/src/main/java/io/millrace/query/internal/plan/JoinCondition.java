package io.millrace.query.internal.plan;

import io.millrace.operators.internal.Durations;
import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.relation.TermWalker;
import io.millrace.query.internal.script.InputRemedies;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.DurationText;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.KindRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A join's condition, taken apart into keys, bounds of time, conditions on the right rows alone, and the rest. */
final class JoinCondition {
    final List<Term> leftKeys = new ArrayList<>();
    final List<Term> rightKeys = new ArrayList<>();

    /** The conditions on the right rows alone, bound to those rows. */
    final List<Term> ofRight = new ArrayList<>();

    final List<Term> rest = new ArrayList<>();

    /** How much later than the left row the right one is, at least and at most. */
    @Nullable
    Long leastNs;

    @Nullable
    Long mostNs;

    private final Binder both;
    private final Binder right;
    private final boolean timed;
    private final boolean filtersRight;

    private final Map<Term, FromClause.NearTime> nearTimes = new HashMap<>();

    /** A time of one side, plus an offset, and perhaps up to {@code slackNs} more. */
    private record Moment(boolean ofRight, long offsetNs, long slackNs) {}

    /**
     * Only a {@code timed} join takes comparisons of the two sides' times as bounds. Only with {@code filtersRight} are
     * conditions on the right rows pushed down: in a table that changes, a row that fails one must still replace its
     * key's previous row.
     */
    JoinCondition(Binder both, Binder right, boolean timed, boolean filtersRight) {
        this.filtersRight = filtersRight;
        this.both = both;
        this.right = right;
        this.timed = timed;
    }

    static List<Expr> conjuncts(@Nullable Expr condition) {
        return condition instanceof Expr.Chain chain && chain.links().get(0).operator() == BinaryOperator.AND
                ? chain.children().stream()
                        .flatMap(part -> conjuncts(part).stream())
                        .toList()
                : Stream.ofNullable(condition).toList();
    }

    /** Lets a term that is only near the left row's time give bounds too. */
    void noteNear(Term term, FromClause.NearTime time) {
        nearTimes.put(term, time);
    }

    boolean isBounded() {
        return leastNs != null && mostNs != null;
    }

    /** Adds one of the conditions that AND joins. */
    void add(Expr condition) {
        // Bounds by a near time hold for all pairs that meet the condition, but for others too.
        if (!(timed && bounds(condition)) || namesNearTime(condition)) {
            addUntimed(condition);
        }
    }

    /**
     * Adds a condition that WHERE will test again, if it is a bound or a key. A left join takes only a key whose right side is a bare
     * field. WHERE then rejects every unmatched row, so it doesn't matter which rows those are.
     */
    void addBoundOrKey(Expr condition, boolean isLeftJoin) {
        if (!(timed && bounds(condition))) {
            keys(condition, other -> !isLeftJoin || other instanceof Expr.Name);
        }
    }

    /** With no other key, {@code t.name = 'limit'} picks one row of a table of names and values, and is no test of whichever row came last. */
    void keyByConstants(List<Expr> conditions) {
        if (!leftKeys.isEmpty()) {
            return;
        }
        for (Expr condition : conditions) {
            Term term = both.condition(condition, "ON");
            boolean hasConstant = condition instanceof Expr.Chain
                    && condition.children().stream()
                            .anyMatch(side -> side instanceof Expr.Literal
                                    && both.value(side).kind() != FieldType.Kind.BOOLEAN);
            if (hasConstant && rest.contains(term) && keys(condition, other -> true)) {
                rest.remove(term);
            }
        }
    }

    private boolean namesNearTime(Expr condition) {
        return !nearTimes.isEmpty()
                && !TermWalker.outermost(
                                List.of(both.condition(condition, "ON")), term -> false, nearTimes::containsKey)
                        .isEmpty();
    }

    private void addUntimed(Expr condition) {
        Term term = both.condition(condition, "ON");
        if (condition instanceof Expr.Chain chain
                && chain.links().get(0).operator() == BinaryOperator.EQUAL
                && chain.first() instanceof Expr.Name
                && both.value(chain.first())
                        .equals(both.value(chain.links().get(0).operand()))) {
            throw new ValidationException(
                    condition.span(),
                    "both sides of " + condition.span().brief()
                            + " are the same field: put each one's source before it, as in a.id = b.id");
        }
        for (Term supplied : TermWalker.outermost(
                List.of(term),
                each -> each.operation() instanceof Operation.Unnest,
                each -> each.operation() instanceof Operation.Supplied)) {
            throw new ValidationException(
                    supplied.span(),
                    supplied.span().brief() + " can't stand in ON: compute it in a subquery, or in WHERE");
        }
        if (term.uses(Term.Source.RIGHT_INPUT) && !term.uses(Term.Source.INPUT)) {
            if (filtersRight) {
                ofRight.add(right.condition(condition, "ON"));
            } else {
                rest.add(term);
            }
        } else if (!keys(condition, other -> true)) {
            rest.add(term);
        }
    }

    /** Takes an equality as a key, if it is one and its right stream's operand passes a test. */
    private boolean keys(Expr condition, Predicate<Expr> test) {
        if (!(condition instanceof Expr.Chain chain && chain.links().get(0).operator() == BinaryOperator.EQUAL)) {
            return false;
        }
        Expr second = chain.links().get(0).operand();
        return (test.test(second) && key(chain.first(), second))
                || (test.test(chain.first()) && key(second, chain.first()));
    }

    private boolean key(Expr ofLeft, Expr other) {
        Operand left = both.operand(ofLeft);
        Term second = both.value(other);
        if (left.term().uses(Term.Source.RIGHT_INPUT)
                || second.uses(Term.Source.INPUT)
                || !second.uses(Term.Source.RIGHT_INPUT)) {
            return false;
        }
        Operand paired = both.operand(other);
        List<Operand> alike = both.conversions().withTokens(List.of(left, paired));
        if (alike.get(0).term().type().isMasked()) {
            leftKeys.add(alike.get(0).term());
            rightKeys.add(right.value(other));
            return true;
        }
        refuseGuessedTypes(left, paired);
        refuseGuessedTypes(paired, left);
        FieldType type = keyType(left.term(), second);
        leftKeys.add(asKey(both, left, type));
        rightKeys.add(asKey(right, right.operand(other), type));
        return true;
    }

    /** As a number, the code 007 would match 7, but only until a row such as A1 made both columns text. So neither type may be a guess. */
    private static void refuseGuessedTypes(Operand text, Operand number) {
        FieldType ofText = text.term().type();
        boolean isNumberGuessed = number.term().type().isInferredNumber()
                && isField(number.term())
                && isField(text.term())
                && ofText.equals(FieldType.STRING)
                && !ofText.isUnsampled();
        if (isNumberGuessed || (ofText.isInferredText() && number.term().isNumber())) {
            throw new ValidationException(
                    text.span(),
                    "the keys' types differ: " + text.span().brief() + " was read as text, and "
                            + number.span().brief() + " as a number, so that '007' would match 7",
                    InputRemedies.SCHEMA.advise("declare both as STRING, or both as numbers, with"));
        }
    }

    private static boolean isField(Term term) {
        return term.operation() instanceof Operation.Input || term.operation() instanceof Operation.RightInput;
    }

    /** The key type in which two values are equal exactly when {@code =} says so. */
    private FieldType keyType(Term a, Term b) {
        if (a.isText() && b.isText()) {
            return FieldType.STRING;
        }
        if (a.isText() || b.isText()) {
            return a.isText() ? b.type() : a.type();
        }
        if (a.kind() == FieldType.Kind.TIMESTAMP || b.kind() == FieldType.Kind.TIMESTAMP) {
            return FieldType.TIMESTAMP;
        }
        if (a.type().equals(b.type()) && a.type().isElastic()) {
            return a.type().expectedPrecision() < b.type().expectedPrecision() ? a.type() : b.type();
        }
        FieldType common = both.conversions().commonType(List.of(a, b));
        if (common.equals(FieldType.DOUBLE) && (a.type().isElastic() || b.type().isElastic())) {
            return !b.isExact() || (a.isExact() && a.type().scale() <= b.type().scale()) ? a.type() : b.type();
        }
        boolean whole = a.kind() == FieldType.Kind.BIGINT || b.kind() == FieldType.Kind.BIGINT;
        return common.equals(FieldType.DOUBLE) && whole ? FieldType.BIGINT : common;
    }

    /**
     * Converts a key. A value that doesn't fit the type can equal no key, so it becomes NULL, which matches nothing.
     */
    private static Term asKey(Binder binder, Operand value, FieldType type) {
        if (type.equals(FieldType.STRING)) {
            return binder.conversions().toKeyText(value.term(), value.span());
        }
        Operand checked =
                value.term().kind() == FieldType.Kind.JSON && KindRules.areNumbers(type.kind(), FieldType.Kind.DOUBLE)
                        ? new Operand(binder.conversions().refusingCodes(value.term(), value.span()), value.span())
                        : value;
        Term key = binder.conversions().to(type, checked, "ON", value.span());
        return key.equals(value.term()) || type.equals(FieldType.TIMESTAMP)
                ? key
                : binder.terms().forgiving(key);
    }

    private boolean bounds(Expr condition) {
        if (condition instanceof Expr.Between between) {
            Moment value = moment(between.operand());
            Moment least = moment(between.least());
            Moment most = moment(between.most());
            return areOfBothSides(value, most)
                    && bound(value, BinaryOperator.GREATER_OR_EQUAL, least)
                    && bound(value, BinaryOperator.LESS_OR_EQUAL, most);
        }
        return condition instanceof Expr.Chain chain
                && chain.links().size() == 1
                && EnumSet.range(BinaryOperator.EQUAL, BinaryOperator.GREATER_OR_EQUAL)
                        .contains(chain.links().get(0).operator())
                && bound(
                        moment(chain.first()),
                        chain.links().get(0).operator(),
                        moment(chain.links().get(0).operand()));
    }

    private static boolean areOfBothSides(@Nullable Moment one, @Nullable Moment other) {
        return one != null && other != null && one.ofRight != other.ofRight;
    }

    private boolean bound(@Nullable Moment first, BinaryOperator operator, @Nullable Moment second) {
        if (first == null
                || second == null
                || first.ofRight == second.ofRight
                || operator == BinaryOperator.NOT_EQUAL) {
            return false;
        }
        long gapNs = first.ofRight ? second.offsetNs - first.offsetNs : first.offsetNs - second.offsetNs;
        long slackNs = first.slackNs + second.slackNs;
        boolean firstIsLater = operator == BinaryOperator.GREATER || operator == BinaryOperator.GREATER_OR_EQUAL;
        long stepNs = operator == BinaryOperator.GREATER || operator == BinaryOperator.LESS ? 1 : 0;
        if (operator == BinaryOperator.EQUAL || firstIsLater == first.ofRight) {
            leastNs = Math.max(leastNs == null ? Long.MIN_VALUE : leastNs, gapNs + stepNs);
        }
        if (operator == BinaryOperator.EQUAL || firstIsLater != first.ofRight) {
            mostNs = Math.min(mostNs == null ? Long.MAX_VALUE : mostNs, gapNs + slackNs - stepNs);
        }
        return true;
    }

    /** Reads {@code ts - INTERVAL '5' MINUTE}, or {@code ts - 300} where the time is a number. */
    private @Nullable Moment moment(Expr expression) {
        List<Expr.Link> links = expression instanceof Expr.Chain chain ? chain.links() : List.of();
        if (expression instanceof Expr.Interval
                || (expression instanceof Expr.Chain chain && chain.first() instanceof Expr.Interval)) {
            return null;
        }
        Term time = both.value(expression instanceof Expr.Chain chain ? chain.first() : expression);
        FromClause.NearTime near = nearTimes.get(time);
        Long ownNs = near == null
                ? both.terms().timeOffsetNs(time)
                : Long.valueOf(near.column().offsetNs());
        TimeUnit unit = both.terms().epochUnit(time);
        if (ownNs == null) {
            return null;
        }
        Duration offset = Duration.ofNanos(ownNs);
        for (Expr.Link link : links) {
            boolean counts = unit != null
                    && link.operand() instanceof Expr.Literal literal
                    && literal.kind() == Expr.LiteralKind.NUMBER;
            if ((link.operator() != BinaryOperator.ADD && link.operator() != BinaryOperator.SUBTRACT)
                    || !(counts || link.operand() instanceof Expr.Interval)) {
                return null;
            }
            Duration length = link.operand() instanceof Expr.Interval interval
                    ? DurationText.interval(interval.text())
                    : DurationText.inUnits(link.operand(), Objects.requireNonNull(unit));
            offset = link.operator() == BinaryOperator.ADD ? offset.plus(length) : offset.minus(length);
        }
        return new Moment(
                time.uses(Term.Source.RIGHT_INPUT),
                Durations.signedNs("the bound", offset),
                near == null ? 0 : near.slackNs());
    }
}
