package io.millrace.operators.internal;

import io.millrace.operators.internal.codegen.MethodCode;
import io.millrace.operators.internal.codegen.MethodCode.Value;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.Arrays;

/** Generates the code that copies a row's fields into a wider row, for a step that appends its results. Immutable. */
public record Widening(Schema input, Schema output) {
    /** Implements {@code void method(FlatRow row, FlatRow out)}, after which the added fields are NULL. */
    public void implement(Subclass subclass, String method) {
        subclass.implement(method, code -> {
            if (borrows()) {
                borrow(code, code.argument(0), code.argument(1));
            } else {
                code.run(code.call(code.argument(1), "loadFirstFields", code.argument(0)));
            }
        });
    }

    /**
     * Whether the output can borrow the input's text: it adds no variable-length field, and keeps the slots' offsets.
     */
    private boolean borrows() {
        return output.fields().size() <= Long.SIZE
                && Arrays.stream(Column.allOf(output))
                        .skip(input.fields().size())
                        .noneMatch(Column::isVariable);
    }

    private void borrow(MethodCode code, Value row, Value out) {
        int inputBytes = Column.fixedBytes(input);
        int shiftBytes = Column.fixedBytes(output) - inputBytes;
        for (int offset = inputBytes + shiftBytes - Long.BYTES; offset >= 0; offset -= Long.BYTES) {
            Value word = offset >= inputBytes ? code.number(0L) : code.call(row, "longAt", code.number(offset));
            code.run(code.call(out, "putWord", code.number(offset), word));
        }
        if (Arrays.stream(Column.allOf(input)).anyMatch(Column::isVariable)) {
            code.run(code.call(out, "borrow", row, code.number(shiftBytes)));
        }
    }
}
