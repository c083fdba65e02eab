package io.millrace.engine.internal.durable.match;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;

/** Takes pairs out of two lists. */
final class Pairing {
    private Pairing() {}

    /** Those of which neither could be another's partner. */
    static <T> void ofSole(List<T> olds, List<T> news, BiPredicate<T, T> suits, BiConsumer<T, T> pairs) {
        for (T old : List.copyOf(olds)) {
            List<T> partners =
                    news.stream().filter(each -> suits.test(old, each)).toList();
            if (partners.size() == 1
                    && olds.stream()
                                    .filter(each -> suits.test(each, partners.get(0)))
                                    .count()
                            == 1) {
                take(olds, old, news, partners.get(0), pairs);
            }
        }
    }

    /** Each with the first that suits it, where any would do. */
    static <T> void ofFirst(List<T> olds, List<T> news, BiPredicate<T, T> suits, BiConsumer<T, T> pairs) {
        for (T old : List.copyOf(olds)) {
            news.stream()
                    .filter(each -> suits.test(old, each))
                    .findFirst()
                    .ifPresent(partner -> take(olds, old, news, partner, pairs));
        }
    }

    private static <T> void take(List<T> olds, T old, List<T> news, T partner, BiConsumer<T, T> pairs) {
        olds.remove(old);
        news.remove(partner);
        pairs.accept(old, partner);
    }
}
