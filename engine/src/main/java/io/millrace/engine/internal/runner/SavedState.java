package io.millrace.engine.internal.runner;

import io.millrace.engine.internal.stage.OperatorChain;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    /** The stored key of a field or a count that belongs to a step, an input or a sink. */
    private static final Pattern OWNED_KEY = Pattern.compile("(?s)(?<kind>[\\w-]+(/| of ))(?<owner>.*)");

    /**
     * The schemas of a step's stored rows, and the fields of each of its partitions.
     *
     * @param layout null in format version 1, where every step had version 1 of its layout
     * @param change null unless the step now has other aggregates or lags than it saved
     */
    public record Step(
            @Nullable StateLayout layout,
            List<Schema> stored,
            List<long[]> partitions,
            @Nullable Change change) {
        /** For a step that computes the aggregates that it saved. */
        public Step(@Nullable StateLayout layout, List<Schema> stored, List<long[]> partitions) {
            this(layout, stored, partitions, null);
        }
    }

    /**
     * How to read what a step saved when it had other aggregates or lags.
     *
     * @param savedSpec gives the step as it was, given the step as it is
     * @param values gives a key's saved values the names that the step now loads
     */
    public record Change(UnaryOperator<KeyedSpec> savedSpec, UnaryOperator<StateValues> values) {}

    /** Opens the pages of one partition of a step. The channel is valid until the next call. */
    @FunctionalInterface
    public interface Pages {
        ReadableByteChannel of(String step, int partition) throws IOException;
    }

    /** Leaves out the state of these steps and inputs, but not their counts, nor an input's offsets. */
    public SavedState without(Set<String> owners) {
        Map<String, long[]> keptFields = new HashMap<>(fields);
        keptFields.keySet().removeIf(key -> {
            Matcher parts = OWNED_KEY.matcher(key);
            return parts.matches() && parts.group("kind").endsWith("/") && owners.contains(parts.group("owner"));
        });
        return with(keptFields, step -> !owners.contains(step));
    }

    /**
     * The same state for a changed pipeline. What unions knew of their sides is left out, since the inputs' watermarks are repeated.
     *
     * @param names new names of steps, inputs and sinks, by the old ones
     * @param changes by the steps' old names
     */
    public SavedState moved(Map<String, String> names, Map<String, Change> changes) {
        Map<String, long[]> keptFields = renamed(fields, names);
        keptFields.keySet().removeIf(key -> key.startsWith(OperatorChain.UNION_KEY));
        Map<String, Step> movedSteps = new HashMap<>();
        Map<String, String> oldNames = new HashMap<>();
        steps.forEach((name, step) -> {
            String now = names.getOrDefault(name, name);
            movedSteps.put(now, new Step(step.layout, step.stored, step.partitions, changes.get(name)));
            oldNames.put(now, name);
        });
        Map<String, Schema> movedInputs = new HashMap<>(inputs);
        names.forEach(
                (old, now) -> Optional.ofNullable(inputs.get(old)).ifPresent(schema -> movedInputs.put(now, schema)));
        return new SavedState(
                origin,
                sequence,
                keptFields,
                renamed(counts, names),
                movedSteps,
                movedInputs,
                (step, partition) -> pages.of(oldNames.getOrDefault(step, step), partition));
    }

    /** Fields or counts under their owners' new names. What had such a name before is left out. */
    public static <T> Map<String, T> renamed(Map<String, T> byKey, Map<String, String> names) {
        Map<String, T> result = new HashMap<>();
        byKey.forEach((key, value) -> {
            Matcher parts = OWNED_KEY.matcher(key);
            if (parts.matches() && names.containsKey(parts.group("owner"))) {
                result.put(parts.group("kind") + names.get(parts.group("owner")), value);
            } else if (!parts.matches() || !names.containsValue(parts.group("owner"))) {
                result.put(key, value);
            }
        });
        return result;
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
