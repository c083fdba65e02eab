package io.millrace.connectors.api;

import io.millrace.engine.Source;

/** A source that knows how far it is behind its server. The console shows that for a running job. */
public interface BacklogSource extends Source {
    /** How many records the server has that have not been read yet. Any thread may call it, and it doesn't wait for the server. */
    long unread();
}
