package io.millrace.engine.internal.mask;

import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.CardNumbers;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.math.BigDecimal;
import java.util.Arrays;

/**
 * Refuses a source's row whose card has slipped into a clear field, as when one cell is lost and another splits. That is told from the rows before:
 * a masked field has had cards and now has none, and a clear one has never had a long number and now has a card. One thread at a time owns it.
 */
final class ShiftedCards {
    private static final int LONG_DIGITS = 12;
    private static final double LONG_NUMBER = 1e11;

    private final Column[] secrets;
    private final boolean[] hasHadCards;
    private final Column[] others;
    private final Seen[] seen;
    private final ClearValue value = new ClearValue();

    /** What a clear field has held. */
    private enum Seen {
        NOTHING,
        NO_LONG_NUMBER,
        LONG_NUMBERS
    }

    ShiftedCards(Schema schema) {
        Column[] all = Column.allOf(schema);
        this.secrets =
                Arrays.stream(all).filter(column -> column.type().isMasked()).toArray(Column[]::new);
        this.hasHadCards = new boolean[secrets.length];
        this.others = ClearCopies.clearColumns(schema).stream()
                .filter(column -> column.is(FieldType.Kind.STRING) || ClearCopies.isNumber(column))
                .toArray(Column[]::new);
        this.seen = new Seen[others.length];
        Arrays.fill(seen, Seen.NOTHING);
    }

    /** It allocates only for a field's first long number, and for a refusal. */
    void check(FlatRow row) {
        int lacking = -1;
        for (int i = 0; i < secrets.length; i++) {
            if (row.has(secrets[i]) && value.of(row, secrets[i]).isCard()) {
                hasHadCards[i] = true;
            } else if (hasHadCards[i]) {
                lacking = i;
            }
        }
        for (int i = 0; i < others.length; i++) {
            if (seen[i] != Seen.LONG_NUMBERS && row.has(others[i])) {
                boolean isLong = isLong(row, others[i]);
                if (isLong && lacking >= 0 && seen[i] == Seen.NO_LONG_NUMBER && isCard(row, others[i])) {
                    String cause = "field '" + others[i].name() + "' holds a card's number, and the masked '"
                            + secrets[lacking].name() + "' has none: move it back, or declare both STRING MASKED";
                    throw new BadRowException(cause).withPlainCause(cause);
                }
                seen[i] = isLong ? Seen.LONG_NUMBERS : Seen.NO_LONG_NUMBER;
            }
        }
    }

    private boolean isLong(FlatRow row, Column column) {
        return column.isVariable()
                ? value.of(row, column).digitCount() >= LONG_DIGITS
                : ClearCopies.nearest(row, column) >= LONG_NUMBER;
    }

    private static boolean isCard(FlatRow row, Column column) {
        Object value = row.value(row.schema().fields().get(column.index()));
        Object exact = value instanceof Double inexact && Double.isFinite(inexact) ? new BigDecimal(inexact) : value;
        return CardNumbers.isCard(exact instanceof BigDecimal number ? number.toPlainString() : String.valueOf(exact));
    }
}
