package io.millrace.engine.internal.mask;

import io.millrace.engine.internal.graph.InputNode;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.KeptDigits;
import io.millrace.row.MaskKey;
import io.millrace.row.StringField;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.mask.RowMasker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the rows that an input's producer fills into those that enter the job. One thread at a time owns it. */
public final class InputMask {
    private static final String UNKNOWN_CAUSE = "the record can't be read";

    private final RowMasker masker;
    private final List<Field> keeping;
    private final @Nullable StringField unchanged;

    private InputMask(InputNode input, int maxRowBytes) {
        Optional<ChangeFields> changes = ChangeFields.of(input.schema());
        // A change's key is any text, and often that of the masked column.
        Set<String> keys = changes.map(ChangeFields::keyNames).orElse(Set.of());
        this.masker = new RowMasker(keyOf(input), input.declared(), input.schema(), keys, maxRowBytes);
        this.keeping = input.schema().fields().stream()
                .filter(field -> !field.type().keptDigits().isEmpty())
                .toList();
        this.unchanged =
                keeping.isEmpty() ? null : changes.map(ChangeFields::unchanged).orElse(null);
    }

    /** Null for an input with no masked field. */
    public static @Nullable InputMask of(InputNode input, int maxRowBytes) {
        return input.schema().hasMaskedFields() ? new InputMask(input, maxRowBytes) : null;
    }

    /** For an input with a masked field. */
    public static MaskKey keyOf(InputNode input) {
        Field masked = input.schema().fields().stream()
                .filter(field -> field.type().isMasked())
                .findFirst()
                .orElseThrow();
        return input.maskKey().require("field '" + masked.name() + "' of '" + input.name() + "' is masked");
    }

    /** See {@link RowMasker#mask}. */
    public FlatRow apply(FlatRow row) {
        FlatRow masked = masker.mask(row);
        if (unchanged != null && !masked.isNull(unchanged)) {
            leaveDigitsUnchanged(masked, unchanged);
        }
        return masked;
    }

    /** An update that lacks a masked value lacks its digits too. */
    private void leaveDigitsUnchanged(FlatRow row, StringField names) {
        for (Field field : keeping) {
            if ((ChangeFields.NAME_END + row.get(names))
                    .contains(ChangeFields.NAME_END + field.name() + ChangeFields.NAME_END)) {
                for (KeptDigits digits : field.type().keptDigits()) {
                    row.set(
                            names,
                            row.get(names) + row.schema().field(digits.field()).name() + ChangeFields.NAME_END);
                }
            }
        }
    }

    /** What may be said of a masked input's record that can't be read: its place, and a cause that quotes none of it. */
    static BadRowException unreadable(BadRowException problem, String place) {
        if (problem.quotesNothing()) {
            return new BadRowException(problem.diagnostic(), "").quotingNothing();
        }
        String cause = problem.plainCause().isEmpty() ? UNKNOWN_CAUSE : problem.plainCause();
        return new BadRowException(place + ": " + cause + " (its text is withheld, since the input has masked fields)")
                .withPlainCause(cause);
    }

    /** The failure of a masked input's source. An exception that the source didn't word may quote a value, as a parser's does, so only its class and stack are kept. */
    static IOException failure(Exception problem) {
        Exception worded = problem instanceof UncheckedIOException unchecked ? unchecked.getCause() : problem;
        if (worded == null || !(worded instanceof DiagnosedIOException || worded.getClass() == IOException.class)) {
            return withheld(problem, "the input");
        }
        IOException plain = worded instanceof DiagnosedIOException diagnosed
                ? new DiagnosedIOException(diagnosed.diagnostic(), null)
                : new IOException(worded.getMessage());
        plain.setStackTrace(problem.getStackTrace());
        return plain;
    }

    static IOException withheld(Exception problem, String holder) {
        IOException plain = new IOException(
                problem.getClass().getName() + " (its message is withheld, since " + holder + " has masked fields)");
        plain.setStackTrace(problem.getStackTrace());
        return plain;
    }
}
