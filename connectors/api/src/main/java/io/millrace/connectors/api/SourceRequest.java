package io.millrace.connectors.api;

import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What a pipeline needs of a source. Immutable.
 *
 * @param name the source's name in the pipeline
 * @param paths what the pipeline reads: each is a field's name, and then the keys that lead into that field
 * @param mayRead see {@link #reads}
 * @param timeField the field that holds each row's time, with dots before any keys
 * @param timeHasUnit whether that field may be a number of units since 1970
 * @param zone the zone of times that name none
 * @param declared the types that the user gave some or all fields
 * @param recorded the schema that the job's journal has for this source, which holds whatever the first rows look like now
 * @param earlier that schema, or else the one of a table's last load. Numbers keep its types, so that the state made of them stays valid.
 * @param isTable whether it is a lookup table, which is read to its end first
 * @param lookedUpBy the fields that lookups go by, where they are all that reads it; else none
 * @param stopsAtEnd whether it has to end where the data ends now, as in a preview. A table has to in any case, unless it stays current.
 * @param maxRowBytes the size of the largest row that the job takes
 * @param warnings takes warnings for the user, on any thread
 */
public record SourceRequest(
        String name,
        List<List<String>> paths,
        Predicate<String> mayRead,
        Optional<String> timeField,
        boolean timeHasUnit,
        ZoneId zone,
        Optional<Schema> declared,
        Optional<Schema> recorded,
        Optional<Schema> earlier,
        boolean isTable,
        List<String> lookedUpBy,
        boolean stopsAtEnd,
        int maxRowBytes,
        Consumer<Diagnostic> warnings) {
    /** The names of the fields that the pipeline surely reads. It may read more, as by a star. */
    public List<String> fields() {
        return paths.stream().map(path -> path.get(0)).distinct().toList();
    }

    /** Whether the pipeline may read a field, by name or by passing it on to a sink; true when in doubt. A later version of the pipeline may read more. */
    public boolean reads(String field) {
        return mayRead.test(field);
    }
}
