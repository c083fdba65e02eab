package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.Definition;
import io.millrace.row.FieldType;
import java.util.List;

/** The functions of one row. */
final class ScalarFunctions {
    private ScalarFunctions() {}

    static List<Definition> all() {
        return List.of(Definition.Group.MATH.define(
                "exp(x)",
                "e to the power of x.",
                call -> call.formula("StrictMath.exp($0)", FieldType.DOUBLE, call.real(0))));
    }
}
