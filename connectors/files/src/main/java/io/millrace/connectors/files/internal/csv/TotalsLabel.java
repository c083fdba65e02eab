package io.millrace.connectors.files.internal.csv;

import io.millrace.connectors.files.internal.cell.RecordCells;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How much a cell reads like the label of a row of totals. Signs around it, as in {@code **Total**} or {@code Sum:}, don't count. */
enum TotalsLabel {
    NONE,
    /** As {@code Total sales} and {@code Suma}, and as a name may. */
    FIRST_WORD,
    /** As {@code East total}. */
    LAST_WORD,
    /** As {@code Grand total} and {@code Total (2 items)}. */
    WHOLE;

    /** What spreadsheets, banks and people call a total, by language. */
    private static final String LABELS = """
            total,totals,subtotal,subtotals,sub-total,sub total,grand total,sum,
            summe,gesamt,gesamtsumme,gesamtbetrag,gesamtergebnis,insgesamt,zwischensumme,endsumme,
            totaux,sous-total,totale,totali,subtotale,totales,totais,totaal,eindtotaal,subtotaal,
            totalt,totalsumma,totalsum,delsumma,hovedtotal,i alt,samtals,yhteensä,kaikki yhteensä,kokku,kopā,iš viso,
            razem,ogółem,łącznie,celkem,celkom,celkový součet,součet,összesen,végösszeg,ukupno,skupaj,
            итого,всего,итог,общий итог,разом,всього,усього,общо,укупно,σύνολο,γενικό σύνολο,γενικό άθροισμα,
            toplam,genel toplam,ara toplam,jumlah,jumla,kabuuan,tổng cộng,
            المجموع,الإجمالي,الاجمالي,مجموع,إجمالي,جمع کل,סה"כ,סה״כ,סך הכל,कुल,कुल योग,รวม,รวมทั้งหมด,
            合計,合计,総計,總計,总计,小計,小计,総合計,共计,合共,합계,총계,소계,총합계""";

    /** The same, where the word is also a name or has other uses. Only a sum beside it tells. */
    private static final String WEAK_LABELS = "suma,summa,somma,somme,soma,ensemble,spolu,viso,tổng,сумма,сума,جمع,योग";

    private static final byte[] ENDING = " total".getBytes(StandardCharsets.UTF_8);
    private static final int SHORTEST = 3;
    private static final int HASH_BITS = 12;

    /** The UTF-8 of Chinese, Japanese and Korean starts with this or a later byte. They need no space after a word. */
    private static final byte FIRST_UNSPACED = (byte) 0xE3;

    /** Every text of every row is looked up, and its first bytes rule nearly all labels out. */
    private static final @Nullable Spelling[] BY_START = index();

    /** One of a chain whose first bytes have one hash. Its ASCII letters are in lower case. */
    private static final class Spelling {
        final byte[] bytes;
        final TotalsLabel alone;
        final @Nullable Spelling next;

        Spelling(byte[] bytes, TotalsLabel alone, @Nullable Spelling next) {
            this.bytes = bytes;
            this.alone = alone;
            this.next = next;
        }
    }

    static TotalsLabel of(RecordCells cells, int cell) {
        return of(cells.bytes(), cells.start(cell), cells.length(cell));
    }

    /** The text is UTF-8. */
    static TotalsLabel of(byte[] text, int from, int length) {
        int start = from;
        int end = from + length;
        while (start < end && isSign(text[start])) {
            start++;
        }
        while (start < end && isSign(text[end - 1])) {
            end--;
        }
        if (end - start < SHORTEST) {
            return NONE;
        }
        TotalsLabel found = NONE;
        for (Spelling label = BY_START[hash(text, start)]; label != null; label = label.next) {
            int after = start + label.bytes.length;
            if (after <= end && hasAt(text, start, label.bytes)) {
                boolean isWord = after == end || text[after] == ' ' || text[after] == ':';
                if (after == end || (isWord && text[after + 1] == '(')) {
                    return label.alone;
                }
                found = isWord || (text[start] < 0 && text[start] >= FIRST_UNSPACED) ? FIRST_WORD : found;
            }
        }
        int last = end - ENDING.length;
        return found == NONE && last > start && text[last] == ' ' && hasAt(text, last, ENDING) ? LAST_WORD : found;
    }

    private static @Nullable Spelling[] index() {
        @Nullable Spelling[] index = new Spelling[1 << HASH_BITS];
        add(LABELS, WHOLE, index);
        add(WEAK_LABELS, FIRST_WORD, index);
        return index;
    }

    private static void add(String labels, TotalsLabel alone, @Nullable Spelling[] index) {
        for (String label : labels.split(",\\n?", -1)) {
            String upper = label.toUpperCase(Locale.ROOT);
            for (String written : List.of(label, upper, upper.charAt(0) + label.substring(1))) {
                byte[] bytes = written.getBytes(StandardCharsets.UTF_8);
                for (int i = 0; i < bytes.length; i++) {
                    bytes[i] = folded(bytes[i]);
                }
                int hash = hash(bytes, 0);
                index[hash] = new Spelling(bytes, alone, index[hash]);
            }
        }
    }

    private static int hash(byte[] text, int start) {
        int first = (text[start] << 16) ^ (text[start + 1] << 8) ^ text[start + 2];
        return ((first | 0x20_2020) * 0x9E37_79B1) >>> (Integer.SIZE - HASH_BITS);
    }

    private static byte folded(byte c) {
        return c < 0 ? c : (byte) (c | ' ');
    }

    /** ASCII other than letters and digits. */
    private static boolean isSign(byte c) {
        return (char) ((c | ' ') - 'a') > 'z' - 'a' && (char) (c - '0') > 9 && c >= 0;
    }

    private static boolean hasAt(byte[] text, int start, byte[] label) {
        for (int i = 0; i < label.length; i++) {
            if (folded(text[start + i]) != label[i]) {
                return false;
            }
        }
        return true;
    }
}
