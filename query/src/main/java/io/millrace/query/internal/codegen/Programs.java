package io.millrace.query.internal.codegen;

import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPredicate;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.codegen.Code.Holder;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Makes predicates and mappers of terms. The row that they read holds the {@code given} terms ready made. */
public final class Programs {
    private Programs() {}

    /** Passes the rows for which a condition is true, and so not those for which it is NULL. */
    public static Program<RowPredicate> predicate(Term condition, Map<Term, Column> given) {
        return new Program<>(RowPredicate.class, source -> {
            Code code = new TermWriter(source, given).write(condition);
            String present = code.isNull().equals(Code.NEVER) ? "" : "!" + code.isNull() + " && ";
            source.addMethod(
                    "public boolean test(io.millrace.row.Row row)",
                    "RowBytes in = (RowBytes) row;\n" + code.statements() + "return " + present + code.value() + ";\n");
        });
    }

    /** Fills each field of the output with the term at its position. */
    public static Program<RowMapper> mapper(List<Term> values, Schema output, Map<Term, Column> given) {
        return new Program<>(RowMapper.class, source -> {
            TermWriter writer = new TermWriter(source, given);
            List<String> blocks = new ArrayList<>();
            for (int i = 0; i < values.size(); i++) {
                blocks.add(store(
                        source,
                        writer.write(values.get(i)),
                        Column.of(output.fields().get(i))));
            }
            source.addMethod(
                    "public io.millrace.row.Row map(io.millrace.row.Row row, io.millrace.row.RowWriter writer)",
                    "RowBytes in = (RowBytes) row; RowBytes out = (RowBytes) writer;\n"
                            + source.sequence(blocks, ClassSource.Rows.IN_AND_OUT) + "return writer;\n");
        });
    }

    private static String store(ClassSource source, Code code, Column column) {
        String value = code.value();
        String store = switch (Holder.of(code.type())) {
            case BOOLEAN -> putSlot(column, 0, value + " ? 1L : 0L");
            case DOUBLE -> putSlot(column, 0, "Double.doubleToLongBits(" + value + ")");
            case LONG -> putSlot(column, 0, value) + (column.isWide() ? putSlot(column, Long.BYTES, code.high()) : "");
            case TEXT -> value + ".copyTo(out, " + source.output(column) + ");";
        };
        String guard = code.isNull().equals(Code.NEVER) ? "" : "if (!" + code.isNull() + ") ";
        return "{\n" + code.statements() + guard + "{ " + store + " }\n}\n";
    }

    private static String putSlot(Column column, int shiftBytes, String bits) {
        return "out.putSlot(" + (column.offset() + shiftBytes) + ", " + column.presenceOffset() + ", "
                + ClassSource.hex(column.presenceMask()) + ", " + bits + ");";
    }
}
