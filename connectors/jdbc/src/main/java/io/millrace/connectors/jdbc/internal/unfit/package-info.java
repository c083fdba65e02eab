/** What becomes of a database's values that their fields can't hold. */
@NullMarked
package io.millrace.connectors.jdbc.internal.unfit;

import org.jspecify.annotations.NullMarked;
