/** Pipelines as files: NAME.millrace.json, and TypeStream's. */
@NullMarked
package io.millrace.query.internal.file;

import org.jspecify.annotations.NullMarked;
