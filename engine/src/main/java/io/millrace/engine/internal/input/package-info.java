/** One input of a running job: its rows' path, its watermark and its partitions. */
@NullMarked
package io.millrace.engine.internal.input;

import org.jspecify.annotations.NullMarked;
