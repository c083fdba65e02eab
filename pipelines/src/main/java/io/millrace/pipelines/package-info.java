/** Loads pipes and pipeline files, and starts jobs from them. */
@NullMarked
package io.millrace.pipelines;

import org.jspecify.annotations.NullMarked;
