package io.millrace.engine;

import io.millrace.operators.PairPredicate;

/** See {@link KeyedStream#intervalJoin}. Only Millrace implements this interface. */
public interface IntervalJoin extends TimedJoin<IntervalJoin> {
    /** Lets a pair match only if it also meets this condition. */
    IntervalJoin where(PairPredicate condition);
}
