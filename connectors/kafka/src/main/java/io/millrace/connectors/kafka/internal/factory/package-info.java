/** Topics and clusters as the command, pipeline files and the server name them. */
@NullMarked
package io.millrace.connectors.kafka.internal.factory;

import org.jspecify.annotations.NullMarked;
