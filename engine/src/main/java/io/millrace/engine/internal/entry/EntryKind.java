package io.millrace.engine.internal.entry;

import io.millrace.row.BytesField;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;

/** The kinds of entry in a job's sequence. Their numbers are part of the journal's format. A channel is an input's index, unless said otherwise. */
public final class EntryKind {
    /** A row; the value is its source's or publisher's position. */
    public static final int ROW = 0;

    /** A record that a source could not read, as a row of {@link #UNREADABLE_SCHEMA}; the value is its position. */
    public static final int UNREADABLE = 1;

    /** A heartbeat or a source's end; the value is the watermark. */
    public static final int WATERMARK = 2;

    /** A source can't go on. It travels in order, so that the rows before it count, and is never journaled. */
    public static final int SOURCE_FAILED = 3;

    /** The value is the job's clock. */
    public static final int TICK = 4;

    /** A call's result, or with no row that it dropped its own. Channel: the calling step. Value: the digest of the row that it was for. */
    public static final int REPLY = 5;

    /** The same for a call that failed, with a row of {@link #UNREADABLE_SCHEMA}. */
    public static final int FAILED_REPLY = 6;

    /** The job ends an input. */
    public static final int END = 7;

    /**
     * A partition holds the input's watermark back. The value of this and the next two is the {@link PartitionPositions position} of its next record.
     * Where an epoch begins there, this one has a row of {@link #EPOCH_SCHEMA}.
     */
    public static final int PARTITION_OPEN = 8;

    public static final int PARTITION_IDLE = 9;
    public static final int PARTITION_END = 10;

    /** A source has named all its first partitions. The value is a hash of its identity. */
    public static final int IDENTITY = 11;

    /** The last entry of a version that an update replaces. The value is the next one's number, and the row is of {@link #SWITCH_SCHEMA}. No operator sees it. */
    public static final int SWITCH = 12;
    /** The steps that keep a table's rows forget them, since it is loaded anew. */
    public static final int TABLE_RELOAD = 13;

    /** Kinds from here on are notes, which have no sequence number, so that a restart shifts no number. */
    public static final int FIRST_NOTE = 16;

    /** An input's silence counts from the time in the value. */
    public static final int HEARD = 16;

    /** A {@code SinkDigest}, as a row of {@link #DIGEST_SCHEMA}. Channel: the sink. Value: its count. */
    public static final int DIGEST = 17;

    /** A commit step has kept a row. Channel: one of {@code Decisions}. Value: the sequence of the entry. It stands in a frame with no numbered entry. */
    public static final int COMMITTED = 18;
    /** The same for a row that was not kept. */
    public static final int REFUSED = 19;

    /** How an input's bound on disorder is learnt from here on. The value is a rule of {@code DisorderBound}. */
    public static final int DISORDER = 20;

    /** The next entry, which is in the same frame, is the row of this request of {@link #REQUEST_SCHEMA}. The value is the job's clock. */
    public static final int REQUEST = 21;

    /** What the last request's caller was told, as a row of {@link #ANSWER_SCHEMA}. The value is that request's sequence. */
    public static final int ANSWER = 22;

    /** The value of a row that has no position. */
    public static final long NO_POSITION = Long.MIN_VALUE;

    public static final Schema UNREADABLE_SCHEMA =
            Schema.builder().string("reason").string("text").build();
    public static final StringField REASON = UNREADABLE_SCHEMA.stringField("reason");
    public static final StringField TEXT = UNREADABLE_SCHEMA.stringField("text");

    public static final Schema EPOCH_SCHEMA =
            Schema.builder().int64("epoch").int64("checksum").build();
    public static final LongField EPOCH = EPOCH_SCHEMA.longField("epoch");
    public static final LongField CHECKSUM = EPOCH_SCHEMA.longField("checksum");

    public static final Schema DIGEST_SCHEMA =
            Schema.builder().int64("sequence").int64("digest").build();
    public static final LongField LAST_SEQUENCE = DIGEST_SCHEMA.longField("sequence");
    public static final LongField DIGEST_VALUE = DIGEST_SCHEMA.longField("digest");

    public static final Schema SWITCH_SCHEMA =
            Schema.builder().bytes("handed over").build();
    public static final BytesField HANDED_OVER = SWITCH_SCHEMA.bytesField("handed over");

    public static final Schema REQUEST_SCHEMA =
            Schema.builder().string("id").int64("input").int64("digest").build();
    public static final StringField REQUEST_ID = REQUEST_SCHEMA.stringField("id");
    public static final LongField REQUEST_INPUT = REQUEST_SCHEMA.longField("input");
    public static final LongField REQUEST_DIGEST = REQUEST_SCHEMA.longField("digest");

    public static final Schema ANSWER_SCHEMA =
            Schema.builder().int64("verdict").bytes("answer").build();
    public static final LongField STORED_VERDICT = ANSWER_SCHEMA.longField("verdict");
    public static final BytesField STORED_ANSWER = ANSWER_SCHEMA.bytesField("answer");

    private EntryKind() {}

    /** Whether an entry is one of the rows that its input has read. */
    public static boolean isRecord(int kind) {
        return kind == ROW || kind == UNREADABLE;
    }

    public static boolean isOfPartition(int kind) {
        return kind >= PARTITION_OPEN && kind <= PARTITION_END;
    }

    public static boolean isReply(int kind) {
        return kind == REPLY || kind == FAILED_REPLY;
    }
}
