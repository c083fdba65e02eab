package io.millrace.engine.internal.durable.format;

import java.util.Map;
import java.util.Optional;

/**
 * How a version follows from the one before, and what the next needs to know of it. Format version 1 has none. Immutable.
 *
 * @param renames the new names of inputs, sinks and calling steps, by those in the version before
 * @param isMigrated whether its base is the earlier pipeline's state in a new form, and not computed from the journal
 * @param steps by their names
 */
public record Lineage(Map<String, String> renames, boolean isMigrated, Map<String, StepIdentity> steps) {
    public static final Lineage NONE = new Lineage(Map.of(), false, Map.of());

    static final String SECTION = "lineage";

    static Lineage read(MetadataDecoder in) {
        return new Lineage(in.map(in::text), in.count() != 0, in.map(() -> StepIdentity.read(in)));
    }

    byte[] toBytes() {
        MetadataEncoder out = new MetadataEncoder();
        return out.map(renames, out::text)
                .count(isMigrated ? 1 : 0)
                .map(steps, step -> step.write(out))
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
