import { createRoot } from "react-dom/client";
import { App } from "./app";
import "./style/base.css";
import "./style/parts.css";
import "./style/tree.css";
import "./style/views.css";
import "./style/editor.css";
import { startTheme } from "./ui/theme";

startTheme();
const app = document.getElementById("app");
if (app) createRoot(app).render(<App />);
