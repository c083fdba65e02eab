package io.millrace.connectors.files.internal.cell;

import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.KindRules;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is known of an input's types, short of declaring them.
 *
 * @param earlier the schema of an earlier reading, such as a journal's
 * @param isPiped whether a stream may be a file that is piped in
 */
public record TypeHints(boolean timeHasNoUnit, @Nullable Schema earlier, boolean isPiped) {
    public static final TypeHints NONE = new TypeHints(false, null);

    public TypeHints(boolean timeHasNoUnit, @Nullable Schema earlier) {
        this(timeHasNoUnit, earlier, false);
    }

    /** The column's earlier type, if that and the inferred one are both numbers or both text. */
    public FieldType settle(String column, FieldType inferred) {
        return Optional.ofNullable(earlier)
                .flatMap(schema -> schema.find(column))
                .filter(field -> field.name().equals(column))
                .map(Field::type)
                .filter(type -> type.equals(inferred) || KindRules.areNumbers(type.kind(), inferred.kind()))
                .orElse(inferred);
    }
}
