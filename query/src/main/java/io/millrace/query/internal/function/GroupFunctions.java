package io.millrace.query.internal.function;

import io.millrace.operators.Window;
import io.millrace.operators.internal.aggregate.AggregateFunction;
import io.millrace.query.internal.bind.AggregateCall;
import io.millrace.query.internal.bind.Definition;
import io.millrace.query.internal.bind.WindowBoundCall;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;

final class GroupFunctions {
    private GroupFunctions() {}

    static List<Definition> all() {
        List<Definition> all = new ArrayList<>();
        for (AggregateFunction function : EnumSet.range(AggregateFunction.COUNT, AggregateFunction.LAST_VALUE)) {
            all.add(Definition.Group.AGGREGATE.define(function.sqlName() + "([x])", "", new AggregateCall(function)));
        }
        all.add(Definition.Group.WINDOW.define("window_start()", "", new WindowBoundCall(Window.START)));
        all.add(Definition.Group.WINDOW.define("window_end()", "", new WindowBoundCall(Window.END)));
        return all;
    }
}
