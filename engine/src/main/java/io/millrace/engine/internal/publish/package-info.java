/** The publishers through which a user's threads give rows to a job. */
@NullMarked
package io.millrace.engine.internal.publish;

import org.jspecify.annotations.NullMarked;
