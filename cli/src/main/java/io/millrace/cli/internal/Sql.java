package io.millrace.cli.internal;

import io.millrace.query.Query;
import io.millrace.query.internal.function.BuiltIns;
import io.millrace.query.internal.plan.CheckedScript;
import io.millrace.query.internal.plan.Read;
import java.util.List;

/** A query, and what it says of each input, from which the command opens that. */
record Sql(Query query, List<Read> inputs) {

    static Sql parse(String text) {
        // The public API first, which words a fault with its place.
        Query query = Query.parse(text);
        return new Sql(query, new CheckedScript(text, BuiltIns.FUNCTIONS).reads());
    }

    /** The input of the first FROM. */
    String first() {
        return query.inputNames().get(0);
    }

    /** A name for the results' sink that none of the inputs has. */
    String sinkName(String wanted) {
        return query.inputNames().contains(wanted)
                ? sinkName(wanted.equals("output") ? "results" : wanted + "-results")
                : wanted;
    }
}
