/** What lets a later step take back a row's changes to earlier ones. */
@NullMarked
package io.millrace.operators.internal.transaction;

import org.jspecify.annotations.NullMarked;
