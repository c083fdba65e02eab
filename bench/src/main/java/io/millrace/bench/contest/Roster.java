package io.millrace.bench.contest;

import java.util.List;
import java.util.ServiceLoader;

/** A service that lists entries. Listing them starts no engine. */
public interface Roster {
    List<Entry> entries();

    /** The entries of every roster on the class path. */
    static List<Entry> all() {
        return ServiceLoader.load(Roster.class).stream()
                .flatMap(roster -> roster.get().entries().stream())
                .toList();
    }

    static Entry find(String workload, String name) {
        return all().stream()
                .filter(entry ->
                        entry.workload().equals(workload) && entry.name().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("'" + name + "' is no entry of the workload '" + workload + "'"));
    }
}
