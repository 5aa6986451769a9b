// How files differ between two versions: by node where they are trees, and by line.
import type { FileChange } from "../api/history";

const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "gap" };
const SIGNS: Record<string, string> = { added: "+", removed: "−" };

function Line({ line }: { line: string }) {
  const kind = KINDS[line.charAt(0)] ?? "same";
  return (
    <div className={kind}>
      <b>{SIGNS[kind]}</b>
      <code>{kind === "gap" ? line : line.slice(1)}</code>
    </div>
  );
}

export function FileChanges({ files }: { files: FileChange[] }) {
  return (
    <>
      {files.map(({ path, change, nodes, lines }) => (
        <section key={path} className="file-change" aria-label={path}>
          <details>
            <summary>
              <code>{path}</code> {change}
            </summary>
            <div className="diff">
              {lines.map((line, at) => (
                <Line key={at} line={line} />
              ))}
            </div>
          </details>
          {nodes.length > 0 && (
            <ul>
              {nodes.map((node) => (
                <li key={node}>{node}</li>
              ))}
            </ul>
          )}
        </section>
      ))}
    </>
  );
}
