package io.millrace.operators.internal.spec;

import io.millrace.operators.RowMapper;
import io.millrace.operators.Rule;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Adds to each row a JSON array with the names of the rules that hold for it.
 *
 * @param output the stream's fields, then that array
 * @param tests each fills a row of {@link #bitsSchema}, in which rule n is bit n % 64 of field n / 64
 */
public record RulesSpec(String definition, Schema output, List<Entry> rules, Supplier<RowMapper> tests)
        implements OperatorSpec {
    public static final int MAX_RULES = 1000;

    /**
     * One rule.
     *
     * @param condition its SQL; empty for a rule in Java
     * @param outcomes each gives TRUE, FALSE or null for a row that the step takes, and throws where the rule makes that row bad.
     *     They count no hit, and may allocate.
     */
    public record Entry(String name, String condition, Supplier<Function<Row, @Nullable Boolean>> outcomes) {}

    /** Throws {@link IllegalArgumentException} for too few or too many rules, or a name that is unfit or taken. */
    public RulesSpec {
        check(rules.stream().map(Entry::name).toList());
    }

    /** As the constructor does. */
    public static void check(List<String> names) {
        if (names.isEmpty() || names.size() > MAX_RULES) {
            throw new IllegalArgumentException("there are " + names.size() + " rules: give 1 to " + MAX_RULES);
        }
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (!seen.add(Rule.of(name, row -> true).name())) {
                throw new IllegalArgumentException(
                        "two rules are named '" + name + "': rename one, or join their conditions with OR");
            }
        }
    }

    public static Schema bitsSchema(int rules) {
        Schema.Builder words = Schema.builder();
        for (int first = 0; first < rules; first += Long.SIZE) {
            words.field("rules from " + first, FieldType.BIGINT);
        }
        return words.build();
    }

    public List<String> names() {
        return rules.stream().map(Entry::name).toList();
    }

    /** The field of the output that has the array. */
    public Field field() {
        return output.fields().get(output.fields().size() - 1);
    }

    @Override
    public boolean isCompiled() {
        return true;
    }
}
