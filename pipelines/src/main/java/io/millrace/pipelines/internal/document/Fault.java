package io.millrace.pipelines.internal.document;

/** Something wrong at one place of a pipe or a pipeline file. */
public final class Fault extends RuntimeException {
    private final int offset;
    private final boolean unfinished;

    /** The problem ends with the fix. */
    public Fault(SourcedText where, String problem) {
        this(where, problem, false);
    }

    private Fault(SourcedText where, String problem, boolean unfinished) {
        super(problem);
        this.offset = where.offsetAt(0);
        this.unfinished = unfinished;
    }

    /** The text ends too soon, so a shell may ask for another line. */
    public static Fault unfinished(SourcedText where, String problem) {
        return new Fault(where, problem, true);
    }

    public int offset() {
        return offset;
    }

    public boolean isUnfinished() {
        return unfinished;
    }
}
