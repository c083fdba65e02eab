package io.millrace.operators.internal.join;

import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.row.internal.Column;

/** How both streams of a join by time find their key in one table. A key with a NULL in it matches nothing, so the table has none. */
record JoinKeys(KeyLayout left, KeyLayout right) {
    static JoinKeys of(JoinDescriptor pairing, int valueBytes) {
        return new JoinKeys(
                KeyLayout.of(pairing.left().columns(), valueBytes),
                KeyLayout.of(pairing.right().columns(), valueBytes));
    }

    /** Writes the look-ups of a {@link TimedJoinOperator}. */
    void writeMethods(Subclass subclass) {
        left.implementFind(subclass, "find");
        left.implementFindOrInsert(subclass, "findOrInsert");
        right.implementFind(subclass, "findRight");
        right.implementFindOrInsert(subclass, "findOrInsertRight");
        implementNullTest(subclass, "hasLeftKey", left);
        implementNullTest(subclass, "hasRightKey", right);
    }

    private static void implementNullTest(Subclass subclass, String method, KeyLayout keys) {
        subclass.implement(method, code -> {
            for (Column column : keys.columns()) {
                code.unless(
                        code.call(code.argument(0), "has", code.constant(column, Column.class)),
                        () -> code.result(code.number(0)));
            }
            code.result(code.number(1));
        });
    }
}
