/** The Elasticsearch sink beside a bare bulk loader, on one OpenSearch. */
@NullMarked
package io.millrace.bench.search;

import org.jspecify.annotations.NullMarked;
