import {
  Background,
  BaseEdge,
  Controls,
  EdgeLabelRenderer,
  type EdgeProps,
  getBezierPath,
  Handle,
  type NodeProps,
  Position,
  ReactFlow,
} from "@xyflow/react";
import { createContext, useContext, useMemo } from "react";
import type { JobDetail } from "../api/types";
import { schemaOf } from "../pipeline/schema";
import { bytes, count, millis, rate, rows, words } from "../ui/format";
import { KindIcon } from "../ui/KindIcon";
import { layout } from "../ui/layout";

interface Props {
  detail: JobDetail;
  tapped?: string;
  onTap: (node: string) => void;
}

/** The figures reach nodes and edges apart from the graph, which is then laid out only when its shape changes. */
const Live = createContext<Props | undefined>(undefined);

function LiveNode({ id }: NodeProps) {
  const live = useContext(Live);
  const node = live?.detail.nodes[Number(id)];
  if (!live || !node) return null;
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <button
        type="button"
        className={node.outageMs === "0" ? "node" : "node error"}
        aria-pressed={live.tapped === node.id}
        onClick={() => live.onTap(node.id)}
      >
        <header>
          <KindIcon kind={node.kind} />
          <b title={node.id}>{node.id}</b>
          <small>{schemaOf(node.kind).title ?? words(node.kind)}</small>
        </header>
        <p className="code" title={node.detail}>
          {node.detail || "–"}
        </p>
        <p className="muted">
          {rows(node.rowsOut)}
          {node.rowsWaiting !== "0" && `, ${count(node.rowsWaiting)} waiting`}
          {node.stateBytes !== "0" && ` · ${bytes(node.stateBytes)}`}
        </p>
        {(node.late !== "0" || node.bad !== "0") && (
          <p className="warning">
            {count(node.late)} late · {count(node.bad)} bad
          </p>
        )}
        {node.early !== "0" && (
          <p className="warning" title={`Dated well ahead of the others. The first is ${node.firstEarly}.`}>
            {count(node.early)} early
          </p>
        )}
        {node.retainedBytes !== "0" && (
          <p
            className={Number(node.retainedBytes) < 2 ** 30 ? "muted" : "warning"}
            title="The database keeps this for the job's replication slot. It grows while the job is stopped."
          >
            Holds {bytes(node.retainedBytes)} of WAL
          </p>
        )}
        {node.outageMs !== "0" && <p className="error">Server unavailable for {millis(Number(node.outageMs))}</p>}
      </button>
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}

function LiveEdge(props: EdgeProps) {
  const edge = useContext(Live)?.detail.edges[Number(props.id)];
  if (!edge) return null;
  const [path, x, y] = getBezierPath(props);
  const jammed = edge.bottleneck ? "bottleneck" : "";
  return (
    <>
      <BaseEdge path={path} className={`${jammed} ${edge.rowsPerSecond > 0 ? "flowing" : ""}`} />
      <EdgeLabelRenderer>
        <div
          className={`edge-label ${jammed}`}
          role="note"
          aria-label={`From ${edge.from} to ${edge.to}`}
          style={{ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` }}
        >
          {edge.bottleneck && <strong>Bottleneck ›</strong>}
          <b>{rate(edge.rowsPerSecond)}</b>
          {edge.ringSlots > 0 && (
            <>
              <span className="ring">
                <i style={{ width: `${Math.min(100, (100 * Number(edge.ringDepth)) / edge.ringSlots)}%` }} />
              </span>
              <small title={`The rows that wait in a ring of ${count(edge.ringSlots)} slots`}>
                {count(edge.ringDepth)} queued
              </small>
            </>
          )}
        </div>
      </EdgeLabelRenderer>
    </>
  );
}

const NODE_TYPES = { live: LiveNode };
const EDGE_TYPES = { live: LiveEdge };
const FIT = { maxZoom: 1, padding: 0.04 };

function draw(shape: string) {
  const [ids, links]: [string[], { from: string; to: string }[]] = JSON.parse(shape);
  const place = layout(ids, links, 116);
  const key = (id: string) => String(ids.indexOf(id));
  const nodes = ids.map((id) => ({ id: key(id), type: "live", position: place(id), data: {} }));
  const edges = links.map(({ from, to }, at) => ({
    id: String(at),
    type: "live",
    source: key(from),
    target: key(to),
    ariaLabel: `Edge from ${from} to ${to}`,
  }));
  return { nodes, edges, height: Math.min(480, 156 + Math.max(...nodes.map((node) => node.position.y))) };
}

/** A job's nodes, with the rate and the ring's depth on each edge. */
export function JobGraph(props: Props) {
  const { detail } = props;
  const shape = JSON.stringify([
    detail.nodes.map((node) => node.id),
    detail.edges.map(({ from, to }) => ({ from, to })),
  ]);
  const { nodes, edges, height } = useMemo(() => draw(shape), [shape]);
  const slow = [...new Set(detail.edges.filter((edge) => edge.bottleneck).map((edge) => edge.to))];
  return (
    <section className="card job-graph" aria-label="Graph">
      <div className="bar">
        <h3>Graph</h3>
        <span className="muted">Click a node to watch its rows.</span>
        {slow.length > 0 && <span className="badge error">Bottleneck at or after {slow.join(", ")}</span>}
      </div>
      <div style={{ height }}>
        <Live value={props}>
          <ReactFlow
            key={shape}
            defaultNodes={nodes}
            defaultEdges={edges}
            nodeTypes={NODE_TYPES}
            edgeTypes={EDGE_TYPES}
            fitView
            fitViewOptions={FIT}
            minZoom={0.2}
            nodesDraggable={false}
            nodesFocusable={false}
            edgesFocusable={false}
            deleteKeyCode={null}
            zoomOnScroll={false}
            preventScrolling={false}
          >
            <Background gap={20} />
            <Controls showInteractive={false} fitViewOptions={FIT} orientation="horizontal" />
          </ReactFlow>
        </Live>
      </div>
    </section>
  );
}
