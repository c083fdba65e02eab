package io.millrace.engine;

import java.time.Duration;

/** See {@link KeyedStream#asOfJoin}. Only Millrace implements this interface. */
public interface AsOfJoin extends TimedJoin<AsOfJoin> {
    /** Lets a right row match left rows up to this long after it, and then frees it. By default a key's latest right row stays for ever. */
    AsOfJoin stateTtl(Duration timeToLive);
}
