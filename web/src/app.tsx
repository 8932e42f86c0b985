import type { VNode } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { address, challenge, signIn, token, type Page } from "./api/client.ts";
import { connected } from "./api/events.ts";
import { messageOf, useApi } from "./api/hooks.ts";
import { Projects } from "./api/projects.ts";
import type { Project } from "./api/types";
import { link, place, type Place } from "./lib/location.ts";
import { useStore } from "./lib/store.ts";
import { switchTheme, theme } from "./lib/theme.ts";
import { BisectionPage } from "./pages/bisection.tsx";
import { BisectionsPage } from "./pages/bisections.tsx";
import { ComparePage } from "./pages/compare/page.tsx";
import { DevicePage } from "./pages/device/page.tsx";
import { DevicesPage } from "./pages/devices.tsx";
import { JobPage } from "./pages/job/page.tsx";
import { SubmitPage } from "./pages/job/submit.tsx";
import { JobsPage } from "./pages/jobs.tsx";
import { OverviewPage } from "./pages/overview.tsx";
import { ReferencePage } from "./pages/reference.tsx";
import { TrendPage } from "./pages/trend/page.tsx";
import { SearchPage } from "./pages/trend/search.tsx";
import { Heading } from "./ui/layout.tsx";
import { SignIn } from "./ui/sign-in.tsx";
import { Failure } from "./ui/states.tsx";

const sections = {
  "": "Overview",
  trend: "Trends",
  compare: "Compare",
  jobs: "Jobs",
  devices: "Devices",
  bisections: "Bisections",
  api: "API",
};

function pageAt({ path, query }: Place): VNode {
  const id = Number(/\d+$/.exec(path)?.[0]);
  switch (path.replace(/\/\d+$/, "/ID")) {
    case "/":
      return <OverviewPage query={query} />;
    case "/trend":
      return query.series ? <TrendPage query={query} /> : <SearchPage query={query} />;
    case "/compare":
      return <ComparePage query={query} />;
    case "/jobs":
      return <JobsPage query={query} />;
    case "/jobs/new":
      return <SubmitPage query={query} />;
    case "/jobs/ID":
      return <JobPage id={id} query={query} />;
    case "/devices":
      return <DevicesPage />;
    case "/devices/ID":
      return <DevicePage id={id} query={query} />;
    case "/bisections":
      return <BisectionsPage query={query} />;
    case "/bisections/ID":
      return <BisectionPage id={id} />;
    case "/api":
      return <ReferencePage query={query} />;
    default:
      return <Heading title="There is no such page" />;
  }
}

function Guarded({ at }: { at: Place }): VNode {
  const [error] = useErrorBoundary();
  return error ? <Failure>This page cannot be shown: {messageOf(error)}</Failure> : pageAt(at);
}

function Header({ at }: { at: Place }): VNode {
  const isConnected = useStore(connected);
  const dark = useStore(theme) === "dark";
  const signedIn = useStore(token);
  const asked = useStore(challenge);
  return (
    <header class="top">
      <a class="brand" href={link("/")}>
        <img src="assets/icon.svg" alt="" width="22" height="22" /> vkdyno
      </a>
      <nav aria-label="Pages">
        {Object.entries(sections).map(([name, title]) => (
          <a
            key={name}
            href={link(`/${name}`, { project: at.query.project })}
            aria-current={at.path.split("/")[1] === name ? "page" : undefined}
          >
            {title}
          </a>
        ))}
      </nav>
      {!isConnected && !asked && <output class="badge doubt">○ reconnecting</output>}
      <button type="button" onClick={switchTheme}>
        {dark ? "Light" : "Dark"} theme
      </button>
      {signedIn && (
        <button type="button" onClick={() => signIn(null)}>
          Sign out
        </button>
      )}
    </header>
  );
}

export function App(): VNode {
  const at = useStore(place);
  const asked = useStore(challenge);
  const known = useRef<Project[]>([]);
  const projects = useApi<Page<Project>>(
    address("/projects", { limit: 10_000 }),
    ({ kind, project }) =>
      kind === "project" || (!!project && !known.current.some(({ name }) => name === project)),
  );
  known.current = projects.data?.items ?? known.current;

  // As after loading a page, the keyboard starts at the top of the new content.
  const main = useRef<HTMLElement>(null);
  const showsOneTrend = Boolean(at.query.series);
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [at.path, showsOneTrend]);

  return (
    <Projects.Provider value={known.current}>
      <Header at={at} />
      <main ref={main} tabIndex={-1}>
        {asked ? <SignIn cause={asked} /> : <Guarded key={at.path} at={at} />}
      </main>
    </Projects.Provider>
  );
}
