package io.millrace.engine.internal.durable.format;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a version follows from the one before, and what the next needs to know of it. Format version 1 has none. Immutable.
 *
 * @param renames the new names of inputs, sinks and calling steps, by those in the version before
 * @param isMigrated whether its base is the earlier pipeline's state in a new form, and not computed from the journal
 * @param steps by their names
 * @param commits by the names of the commit steps
 * @param maskKeyCheck the check value of the key that it masks fields with; empty if it masks none
 */
public record Lineage(
        Map<String, String> renames,
        boolean isMigrated,
        Map<String, StepIdentity> steps,
        Map<String, Commit> commits,
        String maskKeyCheck) {
    /**
     * A commit step, as the journal knows it.
     *
     * @param numbers that under which it journals its decisions, and then those of the earlier steps whose place it has taken
     * @param guarded the names of the steps that it guards
     */
    public record Commit(List<Integer> numbers, List<String> guarded) {
        public int number() {
            return numbers.get(0);
        }
    }

    public static final Lineage NONE = new Lineage(Map.of(), false, Map.of(), Map.of(), "");

    static final String SECTION = "lineage";

    static Lineage read(MetadataDecoder in) {
        return new Lineage(
                in.map(in::text),
                in.count() != 0,
                in.map(() -> StepIdentity.read(in)),
                in.map(() -> new Commit(in.list(in::count), in.list(in::text))),
                in.hasMore() ? in.text() : "");
    }

    byte[] toBytes() {
        MetadataEncoder out = new MetadataEncoder();
        return out.map(renames, out::text)
                .count(isMigrated ? 1 : 0)
                .map(steps, step -> step.write(out))
                .map(commits, commit -> out.list(commit.numbers, out::count).list(commit.guarded, out::text))
                .text(maskKeyCheck)
                .toBytes();
    }

    /** The earlier name of what has this one; empty if that was another's. */
    Optional<String> before(String name) {
        return renames.entrySet().stream()
                .filter(rename -> rename.getValue().equals(name))
                .map(Map.Entry::getKey)
                .findFirst()
                .or(() -> Optional.of(name).filter(same -> !renames.containsKey(same)));
    }

    /** The name of what had this one; empty if another has taken it. */
    Optional<String> after(String name) {
        return Optional.ofNullable(renames.get(name))
                .or(() -> Optional.of(name).filter(same -> !renames.containsValue(same)));
    }
}
