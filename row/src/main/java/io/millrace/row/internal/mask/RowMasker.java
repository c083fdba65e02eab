package io.millrace.row.internal.mask;

import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.KeptDigits;
import io.millrace.row.MaskKey;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.Tokenizer;
import io.millrace.row.internal.CardNumbers;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.TokenShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Copies rows, with a token for each masked value and with the digits that are kept. The copy never holds a clear value, not even in its
 * spare room. It allocates nothing once that has grown to its usual size. One thread at a time owns it.
 */
public final class RowMasker {
    private final Tokenizer tokenizer;
    private final FlatRow masked;
    private final Move[] copies;
    private final Secret[] secrets;
    private final byte[] digits = new byte[KeptDigits.MAX_FIRST];

    private final byte[] plain = new byte[CardNumbers.MAX_PLAIN_DIGITS];

    private record Move(Column from, Column to) {}

    /** @param from the field in the given rows, if they have it */
    private record Part(KeptDigits kept, @Nullable Column from, StringField to) {}

    /** @param minDigits the digits that a value needs for any to be kept */
    @SuppressWarnings("ArrayRecordComponent") // An iterator would be garbage.
    private record Secret(Column from, StringField to, Part[] parts, int minDigits) {}

    /**
     * @param given the schema of the rows that it is given, whose fields are the first of {@code target}
     * @param alsoSecret the names of further STRINGs to replace
     */
    public RowMasker(MaskKey key, Schema given, Schema target, Set<String> alsoSecret, int maxRowBytes) {
        this.tokenizer = key.newTokenizer();
        this.masked = FlatRow.allocate(target, maxRowBytes);
        Set<String> written = new HashSet<>();
        List<Secret> all = new ArrayList<>();
        Column[] from = Column.allOf(given);
        for (Column column : from) {
            if (column.type().isMasked() || alsoSecret.contains(column.name())) {
                StringField to = (StringField) target.fields().get(column.index());
                all.add(secret(from, column, to, target));
                written.add(column.name());
                keptOf(to, target)
                        .forEach(kept -> written.add(target.field(kept.field()).name()));
            }
        }
        this.secrets = all.toArray(Secret[]::new);
        this.copies = Arrays.stream(from)
                .filter(column -> !written.contains(column.name()))
                .map(column -> new Move(column, Column.of(target.fields().get(column.index()))))
                .toArray(Move[]::new);
    }

    /** A step's schema may have taken the type from an input's, without the digits' fields. */
    private static List<KeptDigits> keptOf(Field masked, Schema target) {
        return masked.type().keptDigits().stream()
                .filter(kept -> target.find(kept.field())
                        .filter(field -> field.type().equals(FieldType.STRING))
                        .isPresent())
                .toList();
    }

    private static Secret secret(Column[] given, Column from, StringField to, Schema target) {
        List<KeptDigits> kept = keptOf(to, target);
        Part[] parts = kept.stream()
                .map(each -> {
                    StringField field = target.stringField(each.field());
                    return new Part(each, field.index() < given.length ? given[field.index()] : null, field);
                })
                .toArray(Part[]::new);
        return new Secret(
                from,
                to,
                parts,
                KeptDigits.MIN_HIDDEN
                        + kept.stream().mapToInt(KeptDigits::count).sum());
    }

    /**
     * The copy, which is valid until the next call. A token of this key stays as it is, as do the digits beside it.
     *
     * @param row one whose bytes are on the heap
     * @throws BadRowException for a token of another key, for a number with an exponent, or if the copy is past the row limit
     */
    public FlatRow mask(FlatRow row) {
        masked.reset();
        for (Move copy : copies) {
            masked.putFrom(copy.to, row, copy.from);
        }
        for (Secret secret : secrets) {
            if (row.has(secret.from)) {
                replace(row, secret);
            }
        }
        return masked;
    }

    private void replace(FlatRow row, Secret secret) {
        UnsafeBuffer bytes = row.buffer();
        int start = row.bytesStart(secret.from.offset());
        int length = row.bytesLength(secret.from.offset());
        if (!TokenShape.isToken(bytes, start, length)) {
            replaceClear(secret, Objects.requireNonNull(bytes.byteArray()), bytes.wrapAdjustment() + start, length);
            return;
        }
        if (!tokenizer.isOwn(bytes.byteArray(), bytes.wrapAdjustment() + start)) {
            String cause = "field '" + secret.to.name()
                    + "' holds a token of another mask key, which would match nothing: give the clear value, or one key to both jobs";
            throw new BadRowException(cause).withPlainCause(cause);
        }
        masked.putFrom(Column.of(secret.to), row, secret.from);
        for (Part part : secret.parts) {
            if (part.from != null && row.bytesLength(part.from.offset()) <= part.kept.count()) {
                masked.putFrom(Column.of(part.to), row, part.from);
            }
        }
    }

    private void replaceClear(Secret secret, byte[] value, int start, int length) {
        // A change's key is no field of the user's, and tells rows apart as their table does.
        boolean isField = secret.from.type().isMasked();
        int plainLength = isField ? CardNumbers.plainDigits(value, start, length, plain) : 0;
        if (plainLength > 0) {
            put(secret, plain, 0, plainLength);
        } else if (isField && CardNumbers.hasExponent(value, start, length)) {
            String cause = "field '" + secret.to.name()
                    + "' holds a number with an exponent, which may have lost digits and would match nothing: export the column as text";
            throw new BadRowException(cause).withPlainCause(cause);
        } else {
            put(secret, value, start, length);
        }
    }

    private void put(Secret secret, byte[] value, int start, int length) {
        masked.setUtf8(secret.to, tokenizer.hashExactly(value, start, length), 0, TokenShape.LENGTH);
        if (secret.parts.length > 0 && countDigits(value, start, length) >= secret.minDigits) {
            for (Part part : secret.parts) {
                keep(part, value, start, length);
            }
        }
    }

    private void keep(Part part, byte[] bytes, int start, int length) {
        int count = part.kept.count();
        boolean areLast = part.kept.areLast();
        for (int i = 0, found = 0; found < count; i++) {
            byte unit = bytes[areLast ? start + length - 1 - i : start + i];
            if (isDigit(unit)) {
                digits[areLast ? count - 1 - found : found] = unit;
                found++;
            }
        }
        masked.setUtf8(part.to, digits, 0, count);
    }

    private static int countDigits(byte[] bytes, int start, int length) {
        int count = 0;
        for (int i = 0; i < length; i++) {
            count += isDigit(bytes[start + i]) ? 1 : 0;
        }
        return count;
    }

    private static boolean isDigit(byte unit) {
        return unit >= '0' && unit <= '9';
    }
}
