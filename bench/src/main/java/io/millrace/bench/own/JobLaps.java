package io.millrace.bench.own;

import io.millrace.bench.contest.Cores;
import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Track;
import io.millrace.engine.Job;
import io.millrace.engine.Pipeline;

/** A contender that publishes to a job. */
public abstract class JobLaps extends Laps {
    private final Job job;
    private final RunMode way;

    JobLaps(Pipeline pipeline, RunMode way, Track track) {
        this.job = pipeline.start(way.options(track.folder()));
        this.way = way;
        if (way.isStaged()) {
            Cores.pinSender();
        }
    }

    public final Job job() {
        return job;
    }

    @Override
    public void finish() {
        job.finish();
        if (way.isStaged()) {
            Cores.unpinSender();
        }
    }
}
