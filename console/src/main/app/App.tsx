import { useEffect } from "react";
import { signOut, useToken } from "../api/session";
import { BuilderPage } from "../builder/BuilderPage";
import { ConnectionsPage } from "../connections/ConnectionsPage";
import { EditorPage } from "../editor/EditorPage";
import icon from "../icon.svg";
import { JobPage } from "../jobs/JobPage";
import { JobsPage } from "../jobs/JobsPage";
import { Boundary } from "./Boundary";
import { useRoute } from "./route";
import { SignIn } from "./SignIn";

const SECTIONS = [
  { path: "jobs", title: "Jobs", Page: JobsPage },
  { path: "builder", title: "Builder", Page: BuilderPage },
  { path: "editor", title: "SQL editor", Page: EditorPage },
  { path: "connections", title: "Connections", Page: ConnectionsPage },
] as const;

export function App() {
  const token = useToken();
  const [path, name] = useRoute();
  const section = SECTIONS.find((each) => each.path === path) ?? SECTIONS[0];
  const job = path === "jobs" ? name : undefined;
  const title = token ? job || section.title : "Sign in";
  useEffect(() => {
    document.title = `${title} · Millrace`;
  }, [title]);

  if (!token) return <SignIn />;
  return (
    <div className="app">
      <header className="masthead">
        <a className="brand" href="#/jobs">
          <img src={icon} alt="" /> Millrace
        </a>
        <nav aria-label="Sections">
          {SECTIONS.map((each) => (
            <a key={each.path} href={`#/${each.path}`} aria-current={each === section ? "page" : undefined}>
              {each.title}
            </a>
          ))}
        </nav>
        <button type="button" onClick={() => signOut("asked")}>
          Sign out
        </button>
      </header>
      <main>
        <Boundary key={`${section.path}/${job}`}>{job ? <JobPage name={job} /> : <section.Page />}</Boundary>
      </main>
    </div>
  );
}
