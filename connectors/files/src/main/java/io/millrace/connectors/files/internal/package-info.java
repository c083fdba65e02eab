/** What the formats share: opening and decoding input, and writing whole rows. */
@NullMarked
package io.millrace.connectors.files.internal;

import org.jspecify.annotations.NullMarked;
