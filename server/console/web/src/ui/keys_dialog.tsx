import { Dialog } from "./parts";

const KEYS: Record<string, [string, string][]> = {
  "Any tree": [
    ["← ↑ ↓ →", "Select a neighbour"],
    ["Home", "Select the root"],
    ["Space", "Fold or unfold"],
    ["/", "Find a node; Enter goes to the next"],
    ["+ - 0", "Zoom in, out, or to fit"],
    ["Ctrl+wheel", "Zoom; the wheel alone scrolls"],
  ],
  Debugger: [
    [", .", "One tick back or on"],
    ["< >", "To the previous or next change"],
    ["L", "Pause the view, or go live"],
    ["B", "Set or clear a breakpoint"],
  ],
  Editor: [
    ["A", "Add a node inside the selected one"],
    ["Shift+A", "Add one after it"],
    ["W", "Wrap it in a new node"],
    ["U", "Unwrap: put its only child in its place"],
    ["Enter", "Go to its form; Esc comes back"],
    ["Alt+↑ Alt+↓", "Move it among its siblings"],
    ["Alt+← Alt+→", "Move it out, or into the sibling above"],
    ["D", "Disable or enable it"],
    ["Delete", "Remove it"],
    ["Ctrl+X Ctrl+C Ctrl+V", "Cut, copy, paste"],
    ["Ctrl+D", "Duplicate it"],
    ["Ctrl+Z Ctrl+Y", "Undo, redo"],
    ["Ctrl+S", "Review and save"],
    ["Ctrl+Enter", "Run the scenarios"],
  ],
  Text: [
    ["Ctrl+Space", "Complete a name from the game file"],
    ["Ctrl+F Ctrl+G", "Find, and find again"],
    ["Ctrl+/", "Comment lines out, or in"],
    ["Tab Shift+Tab", "Indent; Esc leaves the text"],
  ],
};

export function KeysDialog({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keys" wide onClose={onClose}>
      <div className="dialog-body keys">
        {Object.entries(KEYS).map(([group, rows]) => (
          <section key={group}>
            <h3>{group}</h3>
            {rows.map(([keys, meaning]) => (
              <p key={keys}>
                <span className="grow">{meaning}</span>
                {keys.split(" ").map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </p>
            ))}
          </section>
        ))}
      </div>
      <footer>
        <small className="grow">On a Mac, ⌘ stands for Ctrl.</small>
        <a href="licences.txt" target="_blank" rel="noreferrer">
          Licences of the libraries
        </a>
      </footer>
    </Dialog>
  );
}
