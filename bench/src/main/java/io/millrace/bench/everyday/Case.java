package io.millrace.bench.everyday;

import static io.millrace.bench.everyday.Keys.Shape.BIGINT;
import static io.millrace.bench.everyday.Keys.Shape.CARD;
import static io.millrace.bench.everyday.Keys.Shape.CODE;
import static io.millrace.bench.everyday.Keys.Shape.TICKER;
import static io.millrace.bench.everyday.Keys.Shape.UUID;
import static io.millrace.bench.everyday.Keys.Skew.UNIFORM;
import static io.millrace.bench.everyday.Keys.Skew.ZIPF;

import io.millrace.bench.own.Language;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A kind of pipeline, in one language, over one mix of keys. Immutable; any thread may read it. */
public final class Case {
    public static final List<Case> ALL = Stream.of(
                    both(Kind.CANDLES, "", new Keys(TICKER, 3_000, UNIFORM)),
                    both(Kind.CANDLES, "-zipf", new Keys(TICKER, 8_000, ZIPF)),
                    both(Kind.CANDLES, "-codes", new Keys(CODE, 20_000, UNIFORM)),
                    both(Kind.CANDLES, "-uuids", new Keys(UUID, 3_000, UNIFORM)),
                    both(Kind.LAG, "", new Keys(TICKER, 3_000, UNIFORM)),
                    both(Kind.LAG, "-few", new Keys(TICKER, 50, ZIPF)),
                    both(Kind.LAG, "-codes", new Keys(CODE, 100_000, ZIPF)),
                    both(Kind.LAG, "-uuids", new Keys(UUID, 20_000, UNIFORM)),
                    both(Kind.TOTALS, "", new Keys(CODE, 500, UNIFORM), new Keys(TICKER, 100, UNIFORM)),
                    both(Kind.TOTALS, "-zipf", new Keys(CODE, 5_000, ZIPF), new Keys(TICKER, 500, ZIPF)),
                    both(Kind.TOTALS, "-uuids", new Keys(UUID, 200, UNIFORM), new Keys(TICKER, 50, UNIFORM)),
                    both(Kind.WINDOWS, "", new Keys(BIGINT, 50_000, UNIFORM)),
                    both(Kind.WINDOWS, "-zipf", new Keys(BIGINT, 90_000, ZIPF)),
                    both(Kind.WINDOWS, "-few", new Keys(BIGINT, 20_000, UNIFORM)),
                    both(Kind.WINDOWS, "-sparse", new Keys(BIGINT, 500_000, UNIFORM)),
                    both(Kind.SLIDING, "", new Keys(TICKER, 3_000, UNIFORM)),
                    both(Kind.SLIDING, "-zipf", new Keys(TICKER, 8_000, ZIPF)),
                    both(Kind.SLIDING, "-sparse", new Keys(CODE, 20_000, UNIFORM)),
                    both(Kind.LOOKBACKS, "", new Keys(CARD, 1_000_000, UNIFORM)),
                    both(Kind.LOOKBACKS_DISTINCT, "", new Keys(CARD, 1_000_000, UNIFORM)),
                    both(Kind.SESSIONS, "", new Keys(TICKER, 3_000, UNIFORM)),
                    both(Kind.SESSIONS, "-zipf", new Keys(TICKER, 8_000, ZIPF)),
                    both(Kind.AS_OF, "", new Keys(TICKER, 3_000, UNIFORM)),
                    both(Kind.AS_OF, "-zipf", new Keys(TICKER, 8_000, ZIPF)),
                    both(Kind.INTERVAL, "", new Keys(TICKER, 3_000, UNIFORM)),
                    both(Kind.INTERVAL, "-codes", new Keys(CODE, 20_000, UNIFORM)))
            .flatMap(List::stream)
            .toList();

    private final Kind kind;
    private final String variant;
    private final Language language;
    private final List<Keys> keys;

    private Case(Kind kind, String variant, Language language, List<Keys> keys) {
        this.kind = kind;
        this.variant = variant;
        this.language = language;
        this.keys = keys;
    }

    public static Case named(String name) {
        return ALL.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no case is named " + name + ": take one of " + ALL));
    }

    /** Such as {@code candles-zipf/sql}. */
    public String name() {
        return (kind.name().replace('_', '-') + variant + "/" + language.name()).toLowerCase(Locale.ROOT);
    }

    public Kind kind() {
        return kind;
    }

    /** Whether it stands for its kind where there is room or time for only one mix of keys. */
    public boolean isHeadline() {
        return variant.isEmpty() && kind != Kind.LOOKBACKS_DISTINCT;
    }

    public String describeKeys() {
        return keys.stream().map(Keys::toString).collect(Collectors.joining(" by "));
    }

    @Override
    public String toString() {
        return name();
    }

    Language language() {
        return language;
    }

    /** One for each key field, in the key's order. */
    List<Keys> keys() {
        return keys;
    }

    private static List<Case> both(Kind kind, String variant, Keys... keys) {
        return Stream.of(Language.SQL, Language.JAVA)
                .map(language -> new Case(kind, variant, language, List.of(keys)))
                .toList();
    }
}
