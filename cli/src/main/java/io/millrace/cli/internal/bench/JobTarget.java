package io.millrace.cli.internal.bench;

import io.millrace.engine.Job;
import io.millrace.engine.JobState;
import io.millrace.engine.Publisher;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.engine.tooling.PipelineStep;
import io.millrace.row.internal.FlatRow;

/** A running job whose inputs each have a probe. One thread sends to it. */
final class JobTarget implements BenchTarget {
    private final Job job;
    private final Publisher[] publishers;

    JobTarget(Job job, RecordedRows tape) {
        this.job = job;
        this.publishers = tape.streams().stream()
                .map(stream -> job.publisher(stream.name()))
                .toArray(Publisher[]::new);
    }

    static void addProbe(PipelineGraph graph, PipelineStep input, Stopwatch stopwatch) {
        graph.addProbe(input, () -> new Probe(input.eventTime().isPresent(), stopwatch));
    }

    @Override
    public void send(RecordedRows tape) {
        Publisher publisher = publishers[tape.nextStream()];
        tape.play(FlatRow.of(publisher.row()));
        publisher.publish();
    }

    @Override
    public void check() {
        if (job.state() != JobState.RUNNING || job.failure().isPresent()) {
            throw new IllegalStateException("the job has stopped");
        }
    }

    /** Only a watermark straight after a row with an event time is that row's doing. Others come of the clock. */
    private static final class Probe implements PipelineGraph.Probe {
        private final boolean hasEventTime;
        private final Stopwatch stopwatch;
        private boolean afterTimedRow;

        Probe(boolean hasEventTime, Stopwatch stopwatch) {
            this.hasEventTime = hasEventTime;
            this.stopwatch = stopwatch;
        }

        @Override
        public void onRow() {
            afterTimedRow = hasEventTime;
            stopwatch.onRow();
        }

        @Override
        public void onWatermark(long silenceNs) {
            if (afterTimedRow && silenceNs == 0) {
                stopwatch.onMoreWork();
            }
            afterTimedRow = false;
        }
    }
}
