package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.Arrays;

/**
 * How far one input has got, with a digest by which a start knows its source again. Of a {@link RotatingSource}, the count and the digest are
 * those of its last file. One thread at a time owns it.
 */
final class ReadMark implements Persistent {
    /** So many of a followed file's first records, and of its last, have a digest each. They tell an edit of it from a new file. */
    static final int SAMPLES = 8;

    private static final int PLAIN_FIELDS = 5;

    long position = EntryKind.NO_POSITION;
    long records;
    long digest;
    boolean ended;
    boolean exhausted;

    boolean isFollowed;
    long file;

    /** That of the run which saved it; 0 if it is not known. */
    long optionsHash;

    /** 0 where it is not known. */
    final long[] first = new long[SAMPLES];

    /** By the record's number from 0, modulo the length. */
    final long[] last = new long[SAMPLES];

    static ReadMark of(long[] saved) {
        ReadMark mark = new ReadMark();
        mark.isFollowed = saved.length > PLAIN_FIELDS;
        SavedFields.load(mark, saved);
        return mark;
    }

    ReadMark copy() {
        return of(SavedFields.save(this));
    }

    /** Call it before a followed file's record is counted. */
    void sample(long recordFile, long recordDigest) {
        isFollowed = true;
        if (recordFile != file) {
            file = recordFile;
            records = 0;
            digest = 0;
        }
        if (records < SAMPLES) {
            first[(int) records] = recordDigest;
        }
        last[(int) (records % SAMPLES)] = recordDigest;
    }

    @Override
    public void persist(SavedFields fields) {
        position = fields.keep(position);
        records = fields.keep(records);
        digest = fields.keep(digest);
        ended = fields.keep(ended);
        exhausted = fields.keep(exhausted);
        if (isFollowed) {
            file = fields.keep(file);
            optionsHash = fields.keep(optionsHash);
            Arrays.setAll(first, i -> fields.keep(first[i]));
            Arrays.setAll(last, i -> fields.keep(last[i]));
        }
    }
}
