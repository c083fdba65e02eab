/** Text and JSON that know their place in a user's document, and the problems found there. */
@NullMarked
package io.millrace.pipelines.internal.document;

import org.jspecify.annotations.NullMarked;
