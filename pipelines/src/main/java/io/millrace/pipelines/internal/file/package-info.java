/** Pipelines as files: NAME.millrace.json, and TypeStream's. */
@NullMarked
package io.millrace.pipelines.internal.file;

import org.jspecify.annotations.NullMarked;
