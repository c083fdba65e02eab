package io.millrace.connectors.api;

/**
 * An option of the command line, as its help shows it.
 *
 * @param name such as {@code --output-table}
 * @param label what stands for its value, such as {@code NAME}
 * @param help one short line
 */
public record CommandFlag(String name, String label, String help) {}
