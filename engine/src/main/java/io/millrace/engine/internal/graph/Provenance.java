package io.millrace.engine.internal.graph;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a front end knows of a step, by which its state is found again in a changed pipeline. Immutable.
 *
 * @param scope the user's name for the view or the node that it is a part of; empty if that has none; null for a step of the Java API
 * @param isNamed whether the user named the step itself
 * @param meaning what it computes, in full, where its definition is only a summary
 * @param keepsRows whether its state is its input's rows, which users read
 * @param formulas by the fields that it computes
 * @param reads further fields of its input that its state depends on, such as those in a key's expression
 */
public record Provenance(
        @Nullable String scope,
        boolean isNamed,
        String meaning,
        boolean keepsRows,
        Map<String, Formula> formulas,
        List<String> reads) {
    /**
     * How a step computes one of its fields.
     *
     * @param text empty for a plain copy
     * @param reads the fields of its input that it uses
     * @param port which input that is: 1 for a join's right side
     */
    public record Formula(String text, List<String> reads, int port) {
        /** For a field of a join's result that is left NULL, because nothing reads it. */
        public static final Formula UNREAD = new Formula("unread", List.of(), 0);
    }

    public static final Provenance JAVA = new Provenance(null, false, "", false, Map.of(), List.of());

    /** As a part of a view, unless it is a part of an inner one. */
    public Provenance inView(String view) {
        return scope != null ? this : new Provenance(view, isNamed, meaning, keepsRows, formulas, reads);
    }

    /** As a part of a node of a pipeline file. */
    public Provenance inNode(String node) {
        return new Provenance(
                scope == null || scope.isEmpty() ? node : node + "/" + scope,
                isNamed,
                meaning,
                keepsRows,
                formulas,
                reads);
    }

    public Provenance named() {
        return new Provenance(scope, true, meaning, keepsRows, formulas, reads);
    }

    public Provenance meaning(String text) {
        return new Provenance(scope, isNamed, text, keepsRows, formulas, reads);
    }

    public Provenance computing(Map<String, Formula> byField) {
        return new Provenance(scope, isNamed, meaning, keepsRows, byField, reads);
    }

    public Provenance reading(List<String> fields) {
        return new Provenance(scope, isNamed, meaning, keepsRows, formulas, fields);
    }

    public Provenance keepingRows() {
        return new Provenance(scope, isNamed, meaning, true, formulas, reads);
    }
}
