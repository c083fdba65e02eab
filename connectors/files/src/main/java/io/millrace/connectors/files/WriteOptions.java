package io.millrace.connectors.files;

/** How to write a file. Immutable; any thread may use it. */
public final class WriteOptions {
    private final boolean guardFormulas;

    private WriteOptions(boolean guardFormulas) {
        this.guardFormulas = guardFormulas;
    }

    /** Formulas are guarded. */
    public static WriteOptions defaults() {
        return new WriteOptions(true);
    }

    /** A copy that says whether CSV text that a spreadsheet would run as a formula gets an apostrophe before it. */
    public WriteOptions guardFormulas(boolean value) {
        return new WriteOptions(value);
    }

    boolean guardsFormulas() {
        return guardFormulas;
    }
}
