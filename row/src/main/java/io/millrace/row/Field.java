package io.millrace.row;

/**
 * A handle on one field of a {@link Schema}. Resolve it once and use it for every row: it holds the field's offset.
 *
 * <p>Immutable; any thread may use it. It fits the rows of its own schema and of any equal one, and other rows refuse
 * it. Only Millrace implements this interface.
 */
public interface Field {
    /** The name, as declared. */
    String name();

    /** The type. */
    FieldType type();

    /** The position in the schema, from 0. */
    int index();
}
