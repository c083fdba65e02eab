package io.millrace.engine.tooling;

import io.millrace.engine.Source;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A source that can tell from its first rows that they carry a time, which has nothing to do with when they are read. */
public interface DatedSource extends Source {
    /**
     * A field that can be an input's event time.
     *
     * @param name with dots, where it lies inside JSON
     * @param unit null unless it is a number
     * @param isUnitGuessed whether its numbers are too small to show their unit
     */
    record TimeColumn(String name, @Nullable TimeUnit unit, boolean isUnitGuessed) {}

    /** The field that is most likely the event time. Empty if there is none, or if rows come as things happen. */
    Optional<TimeColumn> timeColumn();

    /** Makes {@link #timeColumn} empty from now on, for a query whose journal already uses the time of arrival. */
    void hideTimeColumn();
}
