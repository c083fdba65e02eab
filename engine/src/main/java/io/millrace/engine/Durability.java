package io.millrace.engine;

/** What an accepted row survives. */
public enum Durability {
    /** The death of the process. Rows reach the disk within about a second. */
    PROCESS_CRASH,

    /** A power loss too. Each group of rows is forced to disk before it is processed. */
    POWER_LOSS
}
