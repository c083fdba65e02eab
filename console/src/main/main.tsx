import { createRoot } from "react-dom/client";
import "@xyflow/react/dist/style.css";
import "uplot/dist/uPlot.min.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/graph.css";
import "./styles/jobs.css";
import "./styles/workbench.css";
import { takeTokenFromAddress } from "./api/session";
import { App } from "./app/App";

takeTokenFromAddress();
window.addEventListener("hashchange", takeTokenFromAddress);
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
