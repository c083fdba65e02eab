package io.millrace.engine.internal.runner;

import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot as a {@link StageRunner} loads it, wherever it was stored. One thread owns it.
 *
 * @param origin where it lies, for messages
 * @param sequence that of the last entry before it
 * @param inputs the schemas that the inputs had then, by name
 */
public record SavedState(
        String origin,
        long sequence,
        Map<String, long[]> fields,
        Map<String, Long> counts,
        Map<String, Step> steps,
        Map<String, Schema> inputs,
        Pages pages) {
    /**
     * The schemas of a step's stored rows, and the fields of each of its partitions.
     *
     * @param layout null in format version 1, where every step had version 1 of its layout
     */
    public record Step(@Nullable StateLayout layout, List<Schema> stored, List<long[]> partitions) {}

    /** Opens the pages of one partition of a step. The channel is valid until the next call. */
    @FunctionalInterface
    public interface Pages {
        ReadableByteChannel of(String step, int partition) throws IOException;
    }

    /** Leaves out the state of these steps and inputs, but not their counts. A field's key names its owner after a slash. */
    public SavedState without(Set<String> owners) {
        Map<String, long[]> keptFields = new HashMap<>(fields);
        keptFields.keySet().removeIf(key -> owners.contains(key.substring(key.indexOf('/') + 1)));
        return with(keptFields, step -> !owners.contains(step));
    }

    /** Leaves out the pages of all other steps. */
    public SavedState onlyPagesOf(Predicate<String> isKept) {
        return with(fields, isKept);
    }

    private SavedState with(Map<String, long[]> newFields, Predicate<String> isKept) {
        Map<String, Step> keptSteps = new LinkedHashMap<>(steps);
        keptSteps.keySet().removeIf(isKept.negate());
        return new SavedState(origin, sequence, newFields, counts, keptSteps, inputs, pages);
    }
}
