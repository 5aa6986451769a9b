import { createRoot } from "react-dom/client";
import { App } from "./app";
import "./style/base.css";
import "./style/parts.css";
import "./style/frame.css";
import "./style/dialog.css";
import "./style/tree.css";
import "./style/card.css";
import "./style/machine.css";
import "./style/overview.css";
import "./style/watching.css";
import "./style/editor.css";
import "./style/swarm.css";
import { startTheme } from "./ui/theme";

startTheme();
const app = document.getElementById("app");
if (app) createRoot(app).render(<App />);
