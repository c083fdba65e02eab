package io.millrace.patternreference;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** A row of the table {@code t (k, id, ts, x)}. Its id is its place in the stream, and its time is in seconds. */
public record PatternRow(
        String key, long id, long second, @Nullable Long x) {
    /** Some keys are long, since engines store those apart. */
    private static final List<Integer> PADDINGS = List.of(0, 0, 20, 150);

    /** In order of time, with ties, and few rows for each key, since backtracking takes exponential time. */
    public static List<PatternRow> stream(Random random, int keys, int mostRowsOfKey) {
        List<String> owners = new ArrayList<>();
        for (int key = 0; key < keys; key++) {
            owners.addAll(Collections.nCopies(
                    1 + random.nextInt(mostRowsOfKey), "key " + key + "-".repeat(PADDINGS.get(key % PADDINGS.size()))));
        }
        Collections.shuffle(owners, random);
        List<PatternRow> rows = new ArrayList<>();
        long second = 0;
        for (String key : owners) {
            second += random.nextInt(keys) == 0 ? 1 + random.nextInt(2) : 0;
            rows.add(new PatternRow(
                    key, rows.size(), second, random.nextInt(15) == 0 ? null : Long.valueOf(random.nextInt(5))));
        }
        return rows;
    }
}
