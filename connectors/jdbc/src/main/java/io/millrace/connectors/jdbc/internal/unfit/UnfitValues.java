package io.millrace.connectors.jdbc.internal.unfit;

import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.internal.RowText;
import java.util.ArrayList;
import java.util.List;

/** Which fields hold less than their columns, and the words for a value that is beyond one. */
public final class UnfitValues {
    private UnfitValues() {}

    /** Whether its column may hold what the field can't, such as the year 9999 or a NaN. */
    public static boolean isLimited(Field field) {
        return switch (field.type().kind()) {
            case TIMESTAMP, DECIMAL, BIGINT, DOUBLE -> true;
            default -> false;
        };
    }

    /** The same as {@link #refusal}, for an input with masked fields. */
    public static String plainCause(Field field) {
        return "field '" + field.name() + "' is " + field.type() + " and can't hold its value: give it another type";
    }

    /** Its advice names {@code schema}, the setting that declares the types of the field's source. */
    public static Diagnostic refusal(Field field, String value, boolean isInteger, Setting schema, Remedy... further) {
        boolean isTime = field.type().equals(FieldType.TIMESTAMP);
        String name = field.name().matches("[A-Za-z_]\\w*")
                ? field.name()
                : "`" + field.name().replace("`", "``") + "`";
        List<Remedy> remedies = new ArrayList<>();
        if (!isTime && !isInteger && !field.type().equals(FieldType.DOUBLE)) {
            remedies.add(schema.advise("take the nearest number with", name + " DOUBLE"));
        }
        remedies.add(schema.advise("read it as text with", name + " STRING"));
        remedies.addAll(List.of(further));
        return Diagnostic.of(
                Diagnostic.Code.BAD_ROW,
                "field '" + field.name() + "' is " + field.type() + " and can't hold " + RowText.shorten(value, 60)
                        + (isTime ? ", which is outside the years 1678 to 2261" : "")
                        + ". Give it another type, which takes a new journal if the job has one",
                remedies.toArray(Remedy[]::new));
    }
}
