/** Schemas, typed field handles and flyweight rows. */
@NullMarked
package io.millrace.row;

import org.jspecify.annotations.NullMarked;
