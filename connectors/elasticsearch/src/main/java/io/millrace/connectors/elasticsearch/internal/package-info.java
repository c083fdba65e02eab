/** Mappings and bulk requests behind a destination. */
@NullMarked
package io.millrace.connectors.elasticsearch.internal;

import org.jspecify.annotations.NullMarked;
