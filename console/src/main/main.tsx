import { createRoot } from "react-dom/client";
import "@xyflow/react/dist/style.css";
import "uplot/dist/uPlot.min.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/graph.css";
import "./styles/jobs.css";
import "./styles/workbench.css";
import "./styles/narrow.css";
import { messageOf } from "./api/client";
import { takeTokenFromAddress } from "./api/session";
import { App } from "./app/App";
import { loadKinds } from "./connections/kinds";
import { loadSchema } from "./pipeline/schema";
import { Notice } from "./ui/Notice";

takeTokenFromAddress();
window.addEventListener("hashchange", takeTokenFromAddress);
const root = createRoot(document.getElementById("root") as HTMLElement);
Promise.all([loadSchema(), loadKinds()]).then(
  () => root.render(<App />),
  (error) => root.render(<Notice>The console can't load its forms: reload the page. {messageOf(error)}</Notice>),
);
