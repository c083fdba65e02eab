package io.millrace.cli.internal.shell;

/**
 * One pipe, command or query of a text.
 *
 * @param start its index in that text
 * @param text without the sign that ends it
 */
record Statement(int start, String text, boolean isSql, Ending ending) {
    enum Ending {
        /** A semicolon or a line break. */
        CLOSED,
        /** An ampersand, which runs the statement in the background. */
        BACKGROUND,
        /** The end of the text, where the statement may end too. */
        COMPLETE,
        /** The end of the text, where the statement plainly can't end. */
        UNFINISHED
    }
}
