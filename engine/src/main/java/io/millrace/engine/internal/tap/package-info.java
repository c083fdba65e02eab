/** Shows an update the rows that stateful steps take while two versions of a pipeline run side by side. */
@NullMarked
package io.millrace.engine.internal.tap;

import org.jspecify.annotations.NullMarked;
