package io.millrace.engine;

/**
 * What a source reads. By it a job with a new journal knows that an earlier run has written the results of the same rows. Only a hash of it is stored. Immutable.
 *
 * @param place the same for every source of that file or topic
 * @param beginning tells one content of the place from another; empty for a source that goes on through all that the place will hold
 * @param readsPast false if it passes over all that is there at its first start
 */
public record SourceOrigin(String place, String beginning, boolean readsPast) {}
