package io.millrace.connectors.files.internal;

/** The text of the record at hand, which lies in part of an array. */
public interface RecordText {
    char[] chars();

    int start();

    int length();

    String text();

    /** Whether it is past the row limit, and so may be cut short. */
    boolean isTooLong();
}
