package io.millrace.row.internal;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds the name that a user most likely meant. */
public final class Suggestions {
    private static final int MAX_LISTED = 20;
    private static final int MAX_COMPARED_CHARS = 128;

    private Suggestions() {}

    /** The known name within a few typos of this one, if there is one. */
    public static Optional<String> closest(String name, Collection<String> known) {
        int allowed = Math.max(1, name.length() / 3);
        return known.stream()
                .filter(candidate ->
                        name.length() <= MAX_COMPARED_CHARS && Math.abs(candidate.length() - name.length()) <= allowed)
                .min(Comparator.comparingInt(candidate -> editDistance(name, candidate)))
                .filter(candidate -> editDistance(name, candidate) <= allowed);
    }

    /** A sentence with the closest name or, if none is close, with the known ones: "The fields are a, b." */
    public static String hint(String name, Collection<String> known, String plural) {
        return closest(name, known)
                .map(closest -> "Did you mean '" + closest + "'?")
                .orElseGet(() -> "The " + plural + " are "
                        + known.stream().limit(MAX_LISTED).collect(Collectors.joining(", "))
                        + (known.size() > MAX_LISTED ? " and more." : "."));
    }

    /** Edit distance that ignores letter case and counts two swapped neighbours as one edit. */
    private static int editDistance(String typed, String meant) {
        String a = typed.toLowerCase(Locale.ROOT);
        String b = meant.toLowerCase(Locale.ROOT);
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
