package io.millrace.engine;

import java.time.Duration;
import java.util.Optional;

/** The counters of one input, operator or sink. Immutable. Only Millrace implements this interface. */
public interface StepMetrics {
    /** The step's name. */
    String name();

    /** The rows that were sent its way; for an input, those that were read. */
    long rowsIn();

    /** The rows that it gave; for a sink, those that it has taken or, if it writes to a server, that the server has committed. */
    long rowsOut();

    /** Of a sink, the rows that are on their way out. Once the job has ended, those that it left unwritten, which a restart on its journal writes. */
    long rowsWaiting();

    /** The rows that came too late for it. */
    long late();

    /** The rows and results that it failed on. */
    long bad();

    /** The rows that an input dropped unprocessed, or that were kept from a sink or never reached its server. */
    long shed();

    /** The bytes that its keys, rows and timers take now. */
    long stateBytes();

    /** How often an input or a sink has found its server {@linkplain UnavailableException unavailable}, since the job started. */
    long retries();

    /** How long that server has been unavailable; zero while it answers. */
    Duration outage();

    /** Why the last attempt to reach that server failed; empty while it answers. */
    Optional<String> outageCause();
}
