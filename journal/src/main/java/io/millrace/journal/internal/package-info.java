/** A journal folder's files. It knows only bytes, and none of it is public API. Every {@link java.io.IOException} is worded for users. */
@NullMarked
package io.millrace.journal.internal;

import org.jspecify.annotations.NullMarked;
