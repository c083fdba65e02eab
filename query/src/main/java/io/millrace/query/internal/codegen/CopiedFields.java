package io.millrace.query.internal.codegen;

import io.millrace.query.internal.bind.Term;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The fields that a row called {@code out} takes unchanged from one called {@code in}. They move as words, with no test for NULL. If all
 * of the output's text is among them, it is borrowed and not copied.
 */
final class CopiedFields {
    private final Map<Column, Column> sourceByTarget = new LinkedHashMap<>();

    /** @param mayBorrow whether the output is a row of its own, which lives no longer than the input */
    CopiedFields(List<Term> values, Schema output, TermLayout layout, boolean mayBorrow) {
        Column[] targets = Column.allOf(output);
        Set<Column> lent = new HashSet<>();
        boolean borrows = mayBorrow;
        for (int i = 0; i < values.size(); i++) {
            Column source = layout.find(values.get(i));
            // These can't be moved as words: JSON must be trimmed, and every NaN must get the same bits.
            boolean isCopy = source != null
                    && source.type().equals(targets[i].type())
                    && !source.is(FieldType.Kind.JSON)
                    && !source.is(FieldType.Kind.DOUBLE);
            if (source != null && isCopy) {
                sourceByTarget.put(targets[i], source);
            }
            borrows &= !targets[i].isVariable() || (isCopy && lent.add(source));
        }
        if (!borrows) {
            sourceByTarget.keySet().removeIf(Column::isVariable);
        }
    }

    boolean has(Column target) {
        return sourceByTarget.containsKey(target);
    }

    /** The statements that copy the fields, for an output whose fields are all NULL so far. */
    List<String> statements() {
        List<String> statements = new ArrayList<>();
        // Presence bits are moved in groups, keyed by source word, target word and shift.
        Map<List<Integer>, Long> masks = new LinkedHashMap<>();
        sourceByTarget.forEach((target, source) -> {
            for (int at = 0; at < target.slotBytes(); at += Long.BYTES) {
                statements.add(
                        "out.putWord(" + (target.offset() + at) + ", in.longAt(" + (source.offset() + at) + "));\n");
            }
            int shift = target.index() % Long.SIZE - source.index() % Long.SIZE;
            masks.merge(
                    List.of(source.presenceOffset(), target.presenceOffset(), shift), source.presenceMask(), Long::sum);
        });
        masks.forEach((move, mask) -> statements.add("out.putWord(" + move.get(1) + ", out.longAt(" + move.get(1)
                + ") | (in.longAt(" + move.get(0) + ") & " + ClassSource.hex(mask) + ")"
                + (move.get(2) < 0 ? " >>> " : " << ") + Math.abs(move.get(2)) + ");\n"));
        sourceByTarget.entrySet().stream()
                .filter(copy -> copy.getKey().isVariable())
                .findFirst()
                .ifPresent(copy -> statements.add("out.borrow(in, "
                        + (copy.getKey().fixedBytes() - copy.getValue().fixedBytes()) + ");\n"));
        return statements;
    }
}
