package io.millrace.operators.internal.descriptor;

/** Names the way in which an operator's pages and fields are laid out. Any change to either takes a new version. */
public record StateLayout(String id, int version) {}
