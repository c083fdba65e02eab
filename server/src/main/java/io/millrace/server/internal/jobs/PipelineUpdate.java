package io.millrace.server.internal.jobs;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.JournalException;
import io.millrace.engine.RestartRequiredException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.StoredPipeline.Wanted;
import io.millrace.server.internal.api.Succession;
import io.millrace.server.internal.jobs.DeploymentPlanner.Step;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts a new version in the place of a pipeline's present one, or else leaves that as it was. Whoever uses it holds the pipeline's turn. */
record PipelineUpdate(ManagedPipeline pipeline, ServerContext host) {
    /** It stops the job only where that can't take the new version as it runs, and notes in the change how it went. */
    void carryOut(Step planned, Change.Builder done) throws IOException, InterruptedException {
        Optional<RunningUpdate> running = RunningUpdate.of(pipeline, host)
                .filter(unused -> planned.change().getState() != Change.State.DISCARDED);
        if (running.isPresent()) {
            try {
                String error = switchLive(running.get(), planned);
                done.setError(error).setLive(error.isEmpty());
                return;
            } catch (RestartRequiredException required) {
                pipeline.log("the update needs a restart, since " + String.join("; and ", required.obstacles()));
            }
        }
        done.setError(restart(planned));
    }

    private String switchLive(RunningUpdate running, Step planned) throws InterruptedException {
        try {
            Step step = planned.again().orElseThrow().get();
            return step.keepsTo(planned) ? running.switchTo(step.next()) : stale(step);
        } catch (IOException | InvalidPipelineException | JournalException refusal) {
            return ServerWording.summary(Diagnostic.of(refusal));
        }
    }

    /** Gives why the new version did not start, or an empty text. The old journal stays until it has, so that the old version can come back. */
    private String restart(Step planned) throws IOException, InterruptedException {
        pipeline.halt();
        StoredPipeline old = pipeline.stored();
        int versions = pipeline.versions();
        String error;
        try {
            host.data().keepOnly(pipeline.name, old);
            Step step = planned.again().orElseThrow().get();
            error = step.keepsTo(planned) ? start(withCountsOf(old, step.next())) : stale(step);
        } catch (IOException e) {
            error = "can't store the new version: " + e.getMessage();
        } catch (InvalidPipelineException | JournalException refusal) {
            error = ServerWording.summary(Diagnostic.of(refusal));
        }
        if (!error.isEmpty()) {
            pipeline.halt();
            boolean isRecorded = planned.next().getJournal() == old.getJournal() && pipeline.versions() > versions;
            SourceReleases failed = SourceReleases.of(pipeline, host);
            String again = start(isRecorded ? succeeding(planned.next(), old) : old);
            failed.releaseUnused();
            error += again.isEmpty() ? "" : "\nThe old version did not start again either: " + again;
        }
        host.data().keepOnly(pipeline.name, pipeline.stored());
        return error;
    }

    private static StoredPipeline withCountsOf(StoredPipeline old, StoredPipeline next) {
        return next.getJournal() == old.getJournal()
                ? next.toBuilder().setLast(old.getLast()).build()
                : next;
    }

    private static String stale(Step now) {
        return "the job has gone on since it was planned, and its state would now be "
                + now.change().getState().name().toLowerCase(Locale.ROOT).replace('_', ' ') + " ("
                + Stream.concat(Stream.of(now.change().getReason()), now.change().getLossesList().stream())
                        .filter(part -> !part.isEmpty())
                        .collect(Collectors.joining("; "))
                + "): plan it again";
    }

    /** The old version, after a new one that failed only once the journal had taken its names. */
    private StoredPipeline succeeding(StoredPipeline failed, StoredPipeline old) {
        Succession.Builder back = Succession.newBuilder()
                .setVersions(pipeline.versions())
                .setFile(failed.getFile())
                .setFolder(failed.getFolder());
        failed.getSuccession()
                .getRenamesMap()
                .forEach((from, to) -> back.putRenames(to, old.getSuccession().getRenamesOrDefault(from, from)));
        return old.toBuilder().setSuccession(back).build();
    }

    private String start(StoredPipeline version) throws IOException {
        if (!version.equals(pipeline.stored())) {
            pipeline.replace(version);
        }
        return version.getWanted() == Wanted.RUNNING ? Scheduler.outcomeOf(pipeline.start()) : "";
    }
}
