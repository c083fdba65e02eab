/** JSON Lines and arrays of objects: inferring their types, reading them and writing them. */
@NullMarked
package io.millrace.connectors.files.internal.json;

import org.jspecify.annotations.NullMarked;
