/** Weaviate's collections as a pipeline's outputs. */
@NullMarked
package io.millrace.connectors.weaviate;

import org.jspecify.annotations.NullMarked;
