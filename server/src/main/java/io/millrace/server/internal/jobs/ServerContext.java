package io.millrace.server.internal.jobs;

import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.server.internal.check.PipelineChecker;
import io.millrace.server.internal.store.DataFolder;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * What all of a server's jobs share.
 *
 * @param clockNs like {@link System#nanoTime}; it tells when a tap is idle
 */
public record ServerContext(
        DataFolder data,
        PipelineChecker checker,
        JobOptions options,
        StateMemory memory,
        Function<Path, JournalOptions> journal,
        Consumer<String> log,
        LongSupplier clockNs) {}
