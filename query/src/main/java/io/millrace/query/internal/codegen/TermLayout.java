package io.millrace.query.internal.codegen;

import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where generated code finds its terms.
 *
 * @param hasInput whether the row starts with the fields of the input, as it does until a step makes rows of its own
 * @param given the position of each term that the row holds ready made, as a window's result holds its keys and
 *     aggregates
 * @param other a second row: a join's right one, or the state that a key had so far
 * @param zone the zone of times that are written with no offset
 */
public record TermLayout(
        Schema schema,
        boolean hasInput,
        Map<Term, Integer> given,
        @Nullable TermLayout other,
        ZoneId zone) {

    public static TermLayout of(Schema schema, ZoneId zone) {
        return new TermLayout(schema, true, Map.of(), null, zone);
    }

    public static TermLayout of(Schema schema, Map<Term, Integer> given, ZoneId zone) {
        return new TermLayout(schema, false, given, null, zone);
    }

    public TermLayout with(TermLayout second) {
        return new TermLayout(schema, hasInput, given, second, zone);
    }

    /** The field of this row that holds a term, if one does. */
    public @Nullable Column find(Term term) {
        Integer index = given.get(term);
        if (index == null && hasInput && term.operation() instanceof Operation.Input input) {
            index = input.field().index();
        } else if (term.operation() instanceof Operation.Position position) {
            index = position.index();
        }
        return index == null ? null : Column.of(schema.fields().get(index));
    }

    @Nullable
    Column findInOther(Term term) {
        if (other == null || term.operation() instanceof Operation.Input) {
            return null;
        }
        return term.operation() instanceof Operation.RightInput input
                ? Column.of(other.schema.fields().get(input.field().index()))
                : other.find(term);
    }
}
