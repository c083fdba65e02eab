package io.millrace.bench.contest;

import io.millrace.bench.workload.Workload;
import java.nio.file.Path;

/**
 * What a contender is given.
 *
 * @param pace only contenders of W2 heed it
 * @param folder an empty one of its own, for a journal
 */
public record Track(Workload workload, Results results, Pace pace, Path folder) {}
