import type { VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "./api/hooks.ts";
import { SessionContext, useNewSession } from "./api/session.ts";
import { challenge } from "./api/token.ts";
import { place, type Place } from "./lib/location.ts";
import { useStore } from "./lib/store.ts";
import { BisectionPage } from "./pages/bisection.tsx";
import { BisectionsPage } from "./pages/bisections.tsx";
import { ComparePage } from "./pages/compare/page.tsx";
import { DevicePage } from "./pages/device/page.tsx";
import { DevicesPage } from "./pages/devices.tsx";
import { JobPage } from "./pages/job/page.tsx";
import { SubmitPage } from "./pages/submit/page.tsx";
import { JobsPage } from "./pages/jobs.tsx";
import { OverviewPage } from "./pages/overview/page.tsx";
import { ReferencePage } from "./pages/reference/page.tsx";
import { TrendPage } from "./pages/trend/page.tsx";
import { SearchPage } from "./pages/trend/search.tsx";
import { Header } from "./ui/header.tsx";
import { Heading } from "./ui/layout.tsx";
import { ReviewDialog, underReview } from "./ui/review.tsx";
import { SignIn } from "./ui/sign-in.tsx";
import { Failure } from "./ui/states.tsx";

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

export function App(): VNode {
  const at = useStore(place);
  const session = useNewSession();
  const { error } = session.caller;
  // A token that may not read, such as a worker's, is of no use here.
  const asked = useStore(challenge) ?? (error?.field === "Authorization" ? error.message : null);

  // As after loading a page, the keyboard starts at the top of the new content.
  const main = useRef<HTMLElement>(null);
  const showsOneTrend = Boolean(at.query.series);
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
    underReview.set(null);
  }, [at.path, showsOneTrend]);

  return (
    <SessionContext.Provider value={session}>
      <Header path={at.path} signingIn={Boolean(asked)} />
      <main ref={main} tabIndex={-1}>
        {asked ? <SignIn cause={asked} /> : <Guarded key={at.path} at={at} />}
        {!asked && <ReviewDialog />}
      </main>
    </SessionContext.Provider>
  );
}
