package io.millrace.server.internal.versions;

import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Words the losses of a version that reads its sources from their start, and so writes rows that have been written before. */
public final class RepeatedRows {
    private RepeatedRows() {}

    /** Of those topics and tables that have been written, the ones that it would fill. */
    public static List<String> in(Collection<String> written, PlacedFlow next) {
        return next.serverTargets().stream()
                .filter(written::contains)
                .map(target -> target + " gets its rows again, from the sources' start")
                .toList();
    }

    /** Where the state is kept, another target gets only the later rows. Here it gets those that the old target has, too. */
    public static List<String> inNewTargets(PlacedFlow old, PlacedFlow next) {
        Set<String> written = old.sinkTargets(sink -> true);
        if (written.isEmpty()) {
            return List.of();
        }
        return next.sinkTargets(sink -> next.feeding(sink).sharesStreamWith(old)).stream()
                .filter(target -> !written.contains(target))
                .map(target -> target + " gets the rows that the old version has written, from the sources' start")
                .toList();
    }
}
