package io.millrace.engine.internal.commit;

import io.millrace.engine.Source;
import io.millrace.engine.SourceOrigin;
import io.millrace.row.MaskKey;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/**
 * The marks by which a server's topic or table tells one job's runs over the same rows from all other writers. Their text is stored there.
 *
 * @param job the same for every run of one job; empty for one with no name, which may be any job
 * @param sources those of the streams that feed the sink
 * @param maskKey hides the beginnings of masked sources, whose values could be found from a plain hash
 */
public record RunMarks(String job, List<Source> sources, Optional<MaskKey> maskKey) {
    static final RunMarks NONE = new RunMarks("", List.of(), Optional.empty());

    /** Left by every run that read the place. */
    private static final String ANY = "any";

    /** Left by a run that read all that the place held over time. */
    private static final String ALL = "all";

    private static final String UNNAMED = "";

    /** Stands for every job that has a name. */
    private static final String NAMED = "\0";

    /** Those that this run leaves. */
    Set<String> left() throws IOException {
        Set<String> marks = new TreeSet<>();
        for (SourceOrigin origin : origins()) {
            for (String name : job.equals(UNNAMED) ? List.of(UNNAMED) : List.of(job, NAMED)) {
                marks.addAll(marksOf(name, origin, ANY));
                marks.addAll(marksOf(name, origin, origin.beginning().isEmpty() ? ALL : "=" + origin.beginning()));
            }
        }
        return marks;
    }

    /** Those of this job's runs whose rows this one would read again. */
    Set<String> ofOwnRuns() throws IOException {
        return sought(job.equals(UNNAMED) ? List.of() : List.of(job));
    }

    /** The same, of the runs that no name tells from this job's. */
    Set<String> ofUnknownRuns() throws IOException {
        return sought(job.equals(UNNAMED) ? List.of(UNNAMED, NAMED) : List.of(UNNAMED));
    }

    private Set<String> sought(List<String> names) throws IOException {
        Set<String> marks = new TreeSet<>();
        for (SourceOrigin origin : origins()) {
            for (String name : origin.readsPast() ? names : List.<String>of()) {
                marks.addAll(marksOf(name, origin, ALL));
                marks.addAll(marksOf(name, origin, origin.beginning().isEmpty() ? ANY : "=" + origin.beginning()));
            }
        }
        return marks;
    }

    private List<SourceOrigin> origins() throws IOException {
        List<SourceOrigin> origins = new ArrayList<>();
        for (Source source : sources) {
            source.origin()
                    .map(origin -> source.schema().hasMaskedFields()
                                    && !origin.beginning().isEmpty()
                            ? new SourceOrigin(
                                    origin.places(),
                                    maskKey.orElseThrow().token("=" + origin.beginning()),
                                    origin.readsPast())
                            : origin)
                    .ifPresent(origins::add);
        }
        return origins;
    }

    private static List<String> marksOf(String name, SourceOrigin origin, String content) {
        return origin.places().stream()
                .map(place -> String.join("\0", name, place, content).getBytes(StandardCharsets.UTF_8))
                .map(text -> "millrace-run-" + UUID.nameUUIDFromBytes(text))
                .toList();
    }
}
