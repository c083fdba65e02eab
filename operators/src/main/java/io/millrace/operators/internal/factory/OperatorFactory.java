package io.millrace.operators.internal.factory;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.analytic.LagOperator;
import io.millrace.operators.internal.analytic.RecurrenceOperator;
import io.millrace.operators.internal.join.AsOfJoinOperator;
import io.millrace.operators.internal.join.ForwardAsOfOperator;
import io.millrace.operators.internal.join.IntervalJoinOperator;
import io.millrace.operators.internal.join.LookupJoinOperator;
import io.millrace.operators.internal.keyed.Deduplicator;
import io.millrace.operators.internal.keyed.ProcessOperator;
import io.millrace.operators.internal.keyed.RunningAggregate;
import io.millrace.operators.internal.lookback.LookBackOperator;
import io.millrace.operators.internal.pattern.PatternOperator;
import io.millrace.operators.internal.replace.ChangeTable;
import io.millrace.operators.internal.replace.ReplacingAggregate;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.ChangeTableSpec;
import io.millrace.operators.internal.spec.CommitSpec;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.spec.FillSpec;
import io.millrace.operators.internal.spec.FilterSpec;
import io.millrace.operators.internal.spec.FlatMapSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.LagSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.MapSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.internal.spec.PeersSpec;
import io.millrace.operators.internal.spec.ProbeSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.spec.RecurrenceSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.spec.RetimeSpec;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.operators.internal.spec.TakeSpec;
import io.millrace.operators.internal.spec.TimeShiftSpec;
import io.millrace.operators.internal.spec.TriggeredSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import io.millrace.operators.internal.spec.WindowRowsSpec;
import io.millrace.operators.internal.transform.CommitOperator;
import io.millrace.operators.internal.transform.FilterOperator;
import io.millrace.operators.internal.transform.FlatMapOperator;
import io.millrace.operators.internal.transform.MapOperator;
import io.millrace.operators.internal.transform.PeerResults;
import io.millrace.operators.internal.transform.ReorderBuffer;
import io.millrace.operators.internal.transform.RetimeOperator;
import io.millrace.operators.internal.transform.RulesOperator;
import io.millrace.operators.internal.transform.TakeOperator;
import io.millrace.operators.internal.transform.TimeShiftOperator;
import io.millrace.operators.internal.window.GapFiller;
import io.millrace.operators.internal.window.SessionAggregate;
import io.millrace.operators.internal.window.SlidingAggregate;
import io.millrace.operators.internal.window.TriggeredAggregate;
import io.millrace.operators.internal.window.TumblingAggregate;
import io.millrace.operators.internal.window.WindowAssigner;

/** Makes the operator that runs a spec, for one job and one thread. */
public final class OperatorFactory {

    private OperatorFactory() {}

    public static Operator create(OperatorSpec spec, OperatorContext context, Edge next) {
        if (spec instanceof AsOfJoinSpec asOfJoin) {
            return asOfJoin.looksForward()
                    ? ForwardAsOfOperator.of(context, asOfJoin, next)
                    : AsOfJoinOperator.of(context, asOfJoin, next);
        } else if (spec instanceof ChangeTableSpec table) {
            return new ChangeTable(context, table, next);
        } else if (spec instanceof CommitSpec commit) {
            return CommitOperator.of(context, commit.predicates().get(), next);
        } else if (spec instanceof DeduplicateSpec deduplicate) {
            return Deduplicator.of(context, deduplicate, next);
        } else if (spec instanceof FillSpec fill) {
            return GapFiller.of(context, fill, next);
        } else if (spec instanceof FilterSpec filter) {
            return FilterOperator.of(context, filter.predicates().get(), next);
        } else if (spec instanceof FlatMapSpec flatMap) {
            return FlatMapOperator.of(
                    context, flatMap.output(), flatMap.mappers().get(), next);
        } else if (spec instanceof IntervalJoinSpec intervalJoin) {
            return IntervalJoinOperator.of(context, intervalJoin, next);
        } else if (spec instanceof LagSpec lag) {
            return LagOperator.of(context, lag, next);
        } else if (spec instanceof LookBackSpec lookBack) {
            return LookBackOperator.of(context, lookBack, next);
        } else if (spec instanceof LookupJoinSpec lookupJoin) {
            return LookupJoinOperator.of(context, lookupJoin, next);
        } else if (spec instanceof MapSpec map) {
            return MapOperator.of(context, map.output(), map.mappers().get(), next);
        } else if (spec instanceof PatternSpec pattern) {
            return PatternOperator.of(context, pattern, next);
        } else if (spec instanceof PeersSpec peers) {
            return new PeerResults(context, peers, next);
        } else if (spec instanceof ProbeSpec probe) {
            return probe.probes().get();
        } else if (spec instanceof ProcessSpec process) {
            return ProcessOperator.of(context, process, next);
        } else if (spec instanceof RecurrenceSpec recurrence) {
            return RecurrenceOperator.of(context, recurrence, next);
        } else if (spec instanceof ReorderSpec reorder) {
            return ReorderBuffer.of(context, reorder, next);
        } else if (spec instanceof ReplacingSpec replacing) {
            return new ReplacingAggregate(context, replacing, next);
        } else if (spec instanceof RetimeSpec retime) {
            return new RetimeOperator(context, retime.times().get(), next);
        } else if (spec instanceof RulesSpec rules) {
            return RulesOperator.of(context, rules, next);
        } else if (spec instanceof RunningSpec running) {
            return RunningAggregate.of(context, running, next);
        } else if (spec instanceof SessionSpec session) {
            return SessionAggregate.of(context, session, next);
        } else if (spec instanceof SlidingSpec sliding) {
            return SlidingAggregate.of(context, sliding, next);
        } else if (spec instanceof TakeSpec take) {
            return new TakeOperator(context, take.rows(), next);
        } else if (spec instanceof TimeShiftSpec timeShift) {
            return new TimeShiftOperator(timeShift.byNs(), next);
        } else if (spec instanceof TriggeredSpec triggered) {
            return TriggeredAggregate.of(context, triggered, next);
        } else if (spec instanceof TumblingSpec tumbling) {
            return TumblingAggregate.of(context, tumbling, next);
        } else if (spec instanceof WindowRowsSpec rows) {
            return WindowAssigner.of(context, rows, next);
        }
        throw new IllegalArgumentException(
                "no operator runs " + spec.getClass().getName() + ": add it to this factory");
    }
}
