package io.millrace.row.diagnostic;

/** An exception whose message is a {@link Diagnostic}, worded for Java programs. */
public interface Diagnosed {
    /** The error as data, which a front end can word for its own users. */
    Diagnostic diagnostic();
}
