package io.millrace.connectors.files.internal.csv;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The words that name columns. */
final class ColumnWords {
    private static final int MAX_NAME_CHARS = 40;
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[ _.]+|(?<=\\p{Ll})(?=\\p{Lu})");

    private static final Pattern UNIT = Pattern.compile(" *[(\\[].*");

    /** These are seldom a value in any column. */
    private static final Set<String> NAMES = words("""
            account acct action address age airport alias amount asset author book branch brand broker card category ccy channel city class
            client code color colour comment company continent count counterparty country currency cusip customer date datetime day
            department dept desc description desk device domain email employee event exchange field firstname fruit gender genre group host
            hostname iban id industry instrument ip isin issuer item job key kind label language lastname level location mcc merchant message
            method mic model month msg name nation note number owner pair path payee payer person phone player portfolio price product px qty
            quantity rating reason region role rule salary score sector security sedol segment sender service side size sku source species
            state status store strategy surname sym symbol tag team text ticker tier time timestamp title town trader ts type unit url user
            animal child dst holder pan parent question risk sensor src student userid username value vendor venue volume word year zip
            datum konto kunde nachname ort stadt vorname waehrung währung nom pays prénom ville compte devise nombre ciudad país pais cliente
            cuenta moneda nome città cidade naam plaats stad namn navn nimi imię nazwa nazwisko miasto kraj waluta jméno název město
            имя название город страна клиент дата 名前 氏名 日付 都市 姓名 名称 城市 日期 이름 날짜""");

    /** These may be values among text, but not among numbers or times. */
    private static final Set<String> MEASURES = words("""
            amt area ask avg balance bid cap change close cost credit debit depth discount distance duration fee freq fx goal gpa grade height
            high hour income index last lat latency length lon low margin max mean mid min mpg net notional num pct percent pnl
            point pop population position profit rank rate ratio return revenue sal sale seq share speed spread stock sum tax temp
            temperature total val vol weight width win yield
            anzahl betrag kurs menge preis umsatz wert montant prix quantité valeur cantidad importe precio valor importo prezzo preço bedrag
            prijs belopp cena ilość kwota цена сумма количество""");

    private static final Set<String> QUALIFIERS = words("first last full trade order card start end");

    private ColumnWords() {}

    /** As {@code Symbol}, {@code Full name} and {@code merchant_ids} are, and {@code Kansas City} is not. */
    static boolean isName(String cell) {
        return endsIn(cell, word -> has(NAMES, word));
    }

    /** Whether it would be a usual name above numbers, as {@code RATE} and {@code Net sales} are. */
    static boolean isMeasure(String cell) {
        return endsIn(cell, word -> has(MEASURES, word) || has(NAMES, word));
    }

    /** Words with spaces between have to be known, each of them. */
    private static boolean endsIn(String cell, Predicate<String> isKnown) {
        if (cell.length() > MAX_NAME_CHARS) {
            return false;
        }
        String name = UNIT.matcher(cell).replaceFirst("");
        List<String> words = BETWEEN_WORDS
                .splitAsStream(name)
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
        return !words.isEmpty()
                && isKnown.test(words.get(words.size() - 1))
                && (!name.contains(" ") || words.stream().allMatch(isKnown.or(QUALIFIERS::contains)));
    }

    private static boolean has(Set<String> known, String word) {
        return known.contains(word) || (word.endsWith("s") && known.contains(word.substring(0, word.length() - 1)));
    }

    private static Set<String> words(String text) {
        return Pattern.compile("\\s+").splitAsStream(text).collect(Collectors.toUnmodifiableSet());
    }
}
