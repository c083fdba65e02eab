package io.millrace.query.internal.codegen;

import io.millrace.operators.PairPredicate;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.query.internal.bind.Term;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.ArrayList;
import java.util.List;

/** Compiles terms into predicates, mappers and combiners. */
public final class Programs {
    private static final String ROW = "io.millrace.row.Row";
    private static final String WRITER = "io.millrace.row.RowWriter";
    private static final String TAKE_ONE = "RowBytes in = (RowBytes) row;\n";
    private static final String TAKE_TWO = TAKE_ONE + "other = (RowBytes) second;\n";

    private Programs() {}

    /** Passes the rows for which a condition is true, and so not those for which it is NULL. */
    public static Program<RowPredicate> predicate(Term condition, TermLayout layout) {
        return new Program<>(
                RowPredicate.class,
                layout.zone(),
                source -> source.addMethod(
                        "public boolean test(" + ROW + " row)", TAKE_ONE + test(source, condition, layout)));
    }

    public static Program<PairPredicate> pairPredicate(Term condition, TermLayout layout) {
        return new Program<>(
                PairPredicate.class,
                layout.zone(),
                source -> source.addMethod(
                        "public boolean test(" + ROW + " row, " + ROW + " second)",
                        TAKE_TWO + test(source, condition, layout)));
    }

    /** Fills each field of the output with the term at its position. Give it a row that nothing else writes, since that may borrow text. */
    public static Program<RowMapper> mapper(List<Term> values, Schema output, TermLayout layout) {
        return new Program<>(
                RowMapper.class,
                layout.zone(),
                source -> source.addMethod(
                        "public " + ROW + " map(" + ROW + " row, " + WRITER + " writer)",
                        TAKE_ONE + fill(source, values, output, layout, true) + "return writer;\n"));
    }

    /** Sets a bit for each condition that is true, in a row of {@link RulesSpec#bitsSchema}. */
    public static Program<RowMapper> ruleBits(List<Term> conditions, TermLayout layout) {
        Column[] words = Column.allOf(RulesSpec.bitsSchema(conditions.size()));
        return new Program<>(RowMapper.class, layout.zone(), source -> {
            TermWriter writer = new TermWriter(source, layout);
            List<String> blocks = new ArrayList<>();
            for (int i = 0; i < conditions.size(); i++) {
                JavaCode code = writer.write(conditions.get(i));
                int offset = words[i / Long.SIZE].offset();
                blocks.add("{\n" + code.statements() + "if (" + code.isTrue() + ") out.putWord(" + offset
                        + ", out.longAt(" + offset + ") | " + ClassSource.hex(1L << i) + ");\n}\n");
            }
            source.addMethod(
                    "public " + ROW + " map(" + ROW + " row, " + WRITER + " writer)",
                    TAKE_ONE + "RowBytes out = (RowBytes) writer;\n"
                            + source.sequence(blocks, ClassSource.Rows.IN_AND_OUT) + "return writer;\n");
        });
    }

    public static Program<RowCombiner> combiner(List<Term> values, Schema output, TermLayout layout) {
        return new Program<>(
                RowCombiner.class,
                layout.zone(),
                source -> source.addMethod(
                        "public void combine(" + ROW + " row, " + ROW + " second, " + WRITER + " writer)",
                        TAKE_TWO + fill(source, values, output, layout, false)));
    }

    private static String test(ClassSource source, Term condition, TermLayout layout) {
        JavaCode code = new TermWriter(source, layout).write(condition);
        return code.statements() + "return " + code.isTrue() + ";\n";
    }

    private static String fill(
            ClassSource source, List<Term> values, Schema output, TermLayout layout, boolean mayBorrow) {
        TermWriter writer = new TermWriter(source, layout);
        CopiedFields copies = new CopiedFields(values, output, layout, mayBorrow);
        List<String> blocks = copies.statements();
        for (int i = 0; i < values.size(); i++) {
            Column target = Column.of(output.fields().get(i));
            if (!copies.has(target)) {
                blocks.add(writer.store(values.get(i), target));
            }
        }
        return "RowBytes out = (RowBytes) writer;\n" + source.sequence(blocks, ClassSource.Rows.IN_AND_OUT);
    }
}
