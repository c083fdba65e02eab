/** The indexes of Elasticsearch and OpenSearch as a pipeline's outputs. */
@NullMarked
package io.millrace.connectors.elasticsearch;

import org.jspecify.annotations.NullMarked;
