/** Properties and batch requests behind a destination. */
@NullMarked
package io.millrace.connectors.weaviate.internal;

import org.jspecify.annotations.NullMarked;
