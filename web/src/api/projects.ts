import { createContext } from "preact";
import type { Project } from "./types";

/** All projects, which the application fetches once for every page. */
export const Projects = createContext<Project[]>([]);
