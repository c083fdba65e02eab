package io.millrace.connectors.elasticsearch.internal;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a name stands for at one moment: an index, an alias or a data stream. Immutable.
 *
 * @param indexes the server's description of each index behind the name, by its own name
 */
record IndexState(String name, JsonNode indexes) {
    private static final List<String> BLOCKS = List.of("write", "read_only", "read_only_allow_delete");

    /** The index that takes the writes; empty for an alias that has none. */
    Optional<String> writeIndex() {
        if (isDataStream()) {
            return names().stream().max(Comparator.comparingLong(this::createdAtMs));
        }
        return names().stream()
                .filter(index -> indexes.path(index)
                        .path("aliases")
                        .path(name)
                        .path("is_write_index")
                        .asBoolean(indexes.size() == 1))
                .findFirst();
    }

    boolean isDataStream() {
        return !indexes.has(name)
                && names().stream()
                        .noneMatch(index -> indexes.path(index).path("aliases").has(name));
    }

    /** A restore over a closed index keeps its id, and gives it a new history. */
    String instanceOf(String index) {
        JsonNode settings = settingsOf(index);
        return index + "/" + settings.path("uuid").asText() + "/"
                + settings.at("/history/uuid").asText();
    }

    /** Whether that very index is among them. */
    boolean has(String instance) {
        return names().stream().map(this::instanceOf).anyMatch(instance::equals);
    }

    /** Whether the name has moved on from that index to others, as it does where old ones are rolled over and expire. */
    boolean hasMovedOnFrom(String instance) {
        return !indexes.has(name) && names().stream().noneMatch(index -> instance.startsWith(index + "/"));
    }

    /** That index and those made after it, or all if it is gone. None for a name that is an index's own, and so can't roll over. */
    Set<String> indexesSince(String instance) {
        long sinceMs = names().stream()
                .filter(index -> instanceOf(index).equals(instance))
                .mapToLong(this::createdAtMs)
                .findFirst()
                .orElse(0);
        return names().stream()
                .filter(index -> !index.equals(name) && createdAtMs(index) >= sinceMs)
                .collect(Collectors.toSet());
    }

    /** Why an index takes no writes now, if so. */
    Optional<String> blockOf(String index) {
        JsonNode settings = settingsOf(index);
        if (settings.path("verified_before_close").asBoolean()) {
            return Optional.of("is closed: open it");
        }
        return BLOCKS.stream()
                .filter(block -> settings.path("blocks").path(block).asBoolean())
                .map(block -> "is read-only, by index.blocks." + block
                        + ": lift that, or free some disk if the server has set it")
                .findFirst();
    }

    JsonNode mappingOf(String index) {
        return indexes.path(index).path("mappings");
    }

    List<String> names() {
        return indexes.properties().stream().map(Map.Entry::getKey).toList();
    }

    private long createdAtMs(String index) {
        return settingsOf(index).path("creation_date").asLong();
    }

    private JsonNode settingsOf(String index) {
        return indexes.path(index).at("/settings/index");
    }
}
