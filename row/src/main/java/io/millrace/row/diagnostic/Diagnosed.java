package io.millrace.row.diagnostic;

/** An exception whose message is a {@link Diagnostic}, worded for Java programs. */
public interface Diagnosed {
    /** The same as data. */
    Diagnostic diagnostic();
}
