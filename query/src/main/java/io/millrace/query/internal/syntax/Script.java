package io.millrace.query.internal.syntax;

import io.millrace.row.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's whole text as it was written: what it declares, and the statement that gives its results. */
public record Script(List<Declared> declared, List<View> views, Union result) {

    /**
     * CREATE STREAM or CREATE TABLE.
     *
     * @param columns null if it lists none
     */
    public record Declared(
            Identifier name, boolean isTable, @Nullable Schema columns, List<Option> options) {}

    /** A query with a name, from WITH or from CREATE. */
    public record View(Identifier name, Union query) {}

    /**
     * One or more SELECTs whose rows go together.
     *
     * @param views those that its own WITH names
     * @param limit that of all its rows; null if it has one branch, which then has the limit itself
     */
    public record Union(List<View> views, List<Select> branches, Select.@Nullable Limit limit) {}

    /** One entry of WITH. */
    public record Option(Identifier key, Identifier value) {}
}
