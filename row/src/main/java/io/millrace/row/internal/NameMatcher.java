package io.millrace.row.internal;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Resolves a name that a user wrote to a field, a column or a table. */
public final class NameMatcher {
    private NameMatcher() {}

    /** The item with exactly this name, or else the only one whose name differs just in letter case. */
    public static <T> Optional<T> find(String name, Collection<T> all, Function<T, String> nameOf) {
        List<T> alike = all.stream()
                .filter(each -> nameOf.apply(each).equalsIgnoreCase(name))
                .toList();
        return alike.stream()
                .filter(each -> alike.size() == 1 || nameOf.apply(each).equals(name))
                .findFirst();
    }
}
