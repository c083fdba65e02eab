import { PALETTE, schemaOf } from "../pipeline/schema";
import { KindIcon } from "../ui/KindIcon";

export const KIND_TYPE = "application/x-millrace-kind";

export function Palette({ onAdd }: { onAdd: (kind: string) => void }) {
  return (
    <section className="palette nokey" aria-label="Nodes to add">
      <h2>Nodes</h2>
      {PALETTE.map((kind) => (
        <button
          key={kind}
          type="button"
          draggable
          title={schemaOf(kind).description}
          onClick={() => onAdd(kind)}
          onDragStart={(event) => event.dataTransfer.setData(KIND_TYPE, kind)}
        >
          <KindIcon kind={kind} /> {schemaOf(kind).title}
        </button>
      ))}
    </section>
  );
}
