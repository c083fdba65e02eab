package io.millrace.operators;

import io.millrace.row.JsonField;
import java.util.Objects;

/** A named condition, for {@code RowStream.rules}. Immutable. */
public final class Rule {
    private final String name;
    private final RowPredicate condition;

    private Rule(String name, RowPredicate condition) {
        this.name = RuleNames.checked(name);
        this.condition = Objects.requireNonNull(condition, "condition");
    }

    /** A rule whose name has 1 to 100 characters, and no double quote, backslash or control character. */
    public static Rule of(String name, RowPredicate condition) {
        return new Rule(name, condition);
    }

    /** Passes the rows in which a field of rules' names, from Java or from SQL, has none. It allocates nothing. */
    public static RowPredicate noneHolds(JsonField names) {
        return RuleNames.none(names);
    }

    /** Passes the rows in which a field of rules' names, from Java or from SQL, has this one. It allocates nothing. */
    public static RowPredicate holds(JsonField names, String name) {
        return RuleNames.containing(names, RuleNames.checked(name));
    }

    /** The name that results and metrics give it. */
    public String name() {
        return name;
    }

    /** What a row has to pass for the rule to hold. */
    public RowPredicate condition() {
        return condition;
    }
}
