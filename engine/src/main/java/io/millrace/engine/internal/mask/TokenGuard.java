package io.millrace.engine.internal.mask;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.WrongResultException;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.TokenShape;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/** Fails the job where a user's function puts a clear value into a masked field, which would else be stored and match nothing. */
public abstract class TokenGuard implements Operator {
    private final String step;
    private final Column[] masked;
    private final Operator readers;

    TokenGuard(String step, Column[] masked, Operator readers) {
        this.step = step;
        this.masked = masked;
        this.readers = readers;
    }

    /** The readers themselves, where the node has no masked field or masks them itself. */
    public static Operator of(Node node, Operator readers) {
        Column[] masked = Arrays.stream(Column.allOf(node.schema()))
                .filter(column -> column.type().isMasked())
                .toArray(Column[]::new);
        return masked.length > 0 && node instanceof OperatorNode step && step.work() instanceof StepWork.ByOperator
                ? node.compiler()
                        .newInstance(MethodHandles.lookup(), TokenGuard.class, null, node.name(), masked, readers)
                : readers;
    }

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        for (Column column : masked) {
            if (row.has(column) && !TokenShape.beginsAsToken(row, column.offset())) {
                throw clearValue(column);
            }
        }
        readers.onRow(row, timeNs);
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        readers.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public final boolean needsWatermarks() {
        return readers.needsWatermarks();
    }

    final RuntimeException clearValue(Column column) {
        return new WrongResultException(
                "'" + step + "' gave the masked field '" + column.name()
                        + "' a clear value, and only inputs and calls mask theirs: declare it masked where it enters, or set it to MaskKey.token(value)");
    }
}
