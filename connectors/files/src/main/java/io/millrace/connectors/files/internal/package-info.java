/** What the formats share: opening and decoding input, writing whole rows, and spelling values and messages. */
@NullMarked
package io.millrace.connectors.files.internal;

import org.jspecify.annotations.NullMarked;
