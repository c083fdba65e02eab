package io.millrace.engine;

import java.util.List;

/**
 * What a source reads. By it a job with a new journal knows that an earlier run has written the results of the same rows. Only a hash of it is stored. Immutable.
 *
 * @param places the names of the file or topic, such as a link and its target. Sources that share one read the same place.
 * @param beginning tells one content of the place from another; empty for a source that goes on through all that the place will hold
 * @param readsPast false if it passes over all that is there at its first start
 */
public record SourceOrigin(List<String> places, String beginning, boolean readsPast) {
    public SourceOrigin {
        places = List.copyOf(places);
    }

    /** For a place with one name. */
    public SourceOrigin(String place, String beginning, boolean readsPast) {
        this(List.of(place), beginning, readsPast);
    }
}
