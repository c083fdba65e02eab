package io.millrace.operators.internal;

/** Marks a function of Millrace's own that passes its rows on to a user's, so that a test job checks it as it does theirs. */
public interface UsersCallback {}
