package io.millrace.engine.internal.flow;

import io.millrace.row.Schema;
import io.millrace.row.StringField;

/** The kinds of entry in a job's sequence. An entry's channel is its input's index. */
public final class EntryKind {
    /** A row; the value is its source's position. */
    public static final int ROW = 0;
    /** A record that a source could not read, as a row of {@link #UNREADABLE_SCHEMA}; the value is its position. */
    public static final int UNREADABLE = 1;
    /** A heartbeat or the input's end; the value is the watermark. */
    public static final int WATERMARK = 2;
    /** A source can't go on. It travels in order, so that the rows before it count. */
    public static final int SOURCE_FAILED = 3;

    public static final Schema UNREADABLE_SCHEMA =
            Schema.builder().string("reason").string("text").build();
    public static final StringField REASON = UNREADABLE_SCHEMA.stringField("reason");
    public static final StringField TEXT = UNREADABLE_SCHEMA.stringField("text");

    private EntryKind() {}
}
