package io.millrace.engine;

/** Says that a {@linkplain Publisher#check(io.millrace.row.RowWriter, CharSequence) check's} request id has been used, and that its first answer can't be given. Nothing has changed, and the job goes on. */
public final class RequestConflictException extends IllegalArgumentException {
    private final long firstSequence;

    /** Takes the sequence number of the first check with that id. */
    public RequestConflictException(String message, long firstSequence) {
        super(message);
        this.firstSequence = firstSequence;
    }

    /** The sequence number of the first check with that id. */
    public long firstSequence() {
        return firstSequence;
    }
}
