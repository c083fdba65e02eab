/** Takes a sink's rows to a server in transactions, each row once. */
@NullMarked
package io.millrace.engine.internal.commit;

import org.jspecify.annotations.NullMarked;
