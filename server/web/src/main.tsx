import { createRoot } from "react-dom/client";
import "./style/base.css";

const app = document.getElementById("app");
if (app) createRoot(app).render(<h1>brainyard</h1>);
