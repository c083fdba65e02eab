package io.millrace.engine.internal.request;

import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.RowDigest;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;

/** Makes the rows of one publisher's {@link EntryKind#REQUEST} notes. That publisher's thread owns it, and a row is valid until the next call. */
public final class RequestDraft {
    public static final int MAX_ID_BYTES = 256;

    private final int inputHash;
    private final Column[] columns;
    private final int[] names;
    private final FlatRow request = FlatRow.allocate(EntryKind.REQUEST_SCHEMA, FlatRow.MAX_BYTES);

    /** @param lastingName the input's, whatever renames follow */
    public RequestDraft(String lastingName, Schema input) {
        this.inputHash = StoredHashes.of(lastingName);
        this.columns = Column.allOf(input);
        this.names = StoredHashes.ofNames(columns);
    }

    public FlatRow of(CharSequence id, FlatRow row) {
        if (id.isEmpty()) {
            throw new IllegalArgumentException(
                    "the request id is empty: give each request its own, or check with none");
        }
        if (id.length() > MAX_ID_BYTES
                || request.clear().set(EntryKind.REQUEST_ID, id).byteLength(EntryKind.REQUEST_ID) > MAX_ID_BYTES) {
            throw new IllegalArgumentException("the request id that starts with '" + id.subSequence(0, 20)
                    + "' is past the limit of " + MAX_ID_BYTES + " bytes: give a shorter one");
        }
        return request.set(EntryKind.REQUEST_INPUT, inputHash).set(EntryKind.REQUEST_DIGEST, digestOf(row));
    }

    /** It goes by the fields' names and leaves NULLs out, so a later version may add fields and move them. */
    private long digestOf(FlatRow row) {
        long digest = 0;
        for (int i = 0; i < columns.length; i++) {
            if (row.has(columns[i])) {
                digest += RowDigest.mix(RowDigest.ofValue(RowDigest.mix(0, names[i]), row, columns[i]), 0);
            }
        }
        return digest;
    }
}
