/** Pipelines as users write and feed them, each beside the plain Java that they would write in its place. */
@NullMarked
package io.millrace.bench.everyday;

import org.jspecify.annotations.NullMarked;
