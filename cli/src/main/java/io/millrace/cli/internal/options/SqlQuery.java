package io.millrace.cli.internal.options;

import io.millrace.query.Query;
import io.millrace.query.internal.function.BuiltIns;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.InputDeclaration;
import java.util.List;

/** A query, and what it says of each input, from which the command opens that. */
public record SqlQuery(Query query, List<InputDeclaration> inputs) {

    public static SqlQuery parse(String text) {
        // The public API first, which words a fault with its place.
        Query query = Query.parse(text);
        return new SqlQuery(query, new CheckedScript(text, BuiltIns.FUNCTIONS).reads());
    }

    /** The input of the first FROM. */
    public String first() {
        return query.inputNames().get(0);
    }

    /** A name for the results' sink that none of the inputs has. */
    public String sinkName(String wanted) {
        return query.inputNames().contains(wanted)
                ? sinkName(wanted.equals("output") ? "results" : wanted + "-results")
                : wanted;
    }
}
