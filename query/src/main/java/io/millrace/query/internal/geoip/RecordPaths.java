package io.millrace.query.internal.geoip;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a value lies in a MaxMind file's records: keys with dots between, and a list's elements by their numbers from 0. */
public final class RecordPaths {
    /** What {@code geoip} gives unless it is asked for something else. */
    public static final String DEFAULT = "country_code";

    /** The short names, for MaxMind's own layout. A file that lacks that path is asked for the name itself, as other makers' flat records have it. */
    private static final Map<String, String> BY_NAME = Map.ofEntries(
            Map.entry(DEFAULT, "country.iso_code"),
            Map.entry("country_name", "country.names.en"),
            Map.entry("continent_code", "continent.code"),
            Map.entry("region", "subdivisions.0.names.en"),
            Map.entry("city", "city.names.en"),
            Map.entry("postal_code", "postal.code"),
            Map.entry("latitude", "location.latitude"),
            Map.entry("longitude", "location.longitude"),
            Map.entry("time_zone", "location.time_zone"),
            Map.entry("asn", "autonomous_system_number"),
            Map.entry("as_organization", "autonomous_system_organization"));

    private final List<List<String>> choices;

    RecordPaths(String value) {
        this.choices = Stream.concat(Stream.ofNullable(BY_NAME.get(value.toLowerCase(Locale.ROOT))), Stream.of(value))
                .map(path -> List.of(path.replaceAll("\\[(\\d+)]", ".$1").split("\\.", -1)))
                .toList();
    }

    /** Null unless there is a text, a number or a boolean. */
    @Nullable
    Object valueIn(Object record) {
        for (List<String> path : choices) {
            Object found = record;
            for (String key : path) {
                found = step(found, key);
            }
            if (isPlain(found)) {
                return found;
            }
        }
        return null;
    }

    /** Adds the paths of a record's values, and the short names of those that have one. */
    static void collect(@Nullable Object part, String path, Set<String> paths) {
        String prefix = path.isEmpty() ? "" : path + ".";
        if (part instanceof Map<?, ?> map) {
            map.forEach((key, value) -> collect(value, prefix + key, paths));
        } else if (part instanceof List<?> list && !list.isEmpty()) {
            collect(list.get(0), prefix + 0, paths);
        } else if (isPlain(part) && paths.add(path)) {
            BY_NAME.keySet().stream()
                    .filter(name -> path.equals(BY_NAME.get(name)))
                    .forEach(paths::add);
        }
    }

    private static boolean isPlain(@Nullable Object value) {
        return value instanceof String || value instanceof Number || value instanceof Boolean;
    }

    private static @Nullable Object step(@Nullable Object part, String key) {
        if (part instanceof List<?> list) {
            return IntStream.range(0, list.size())
                    .filter(i -> key.equals(Integer.toString(i)))
                    .mapToObj(list::get)
                    .findFirst()
                    .orElse(null);
        }
        return part instanceof Map<?, ?> map ? map.get(key) : null;
    }
}
