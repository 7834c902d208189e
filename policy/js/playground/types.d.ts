import type { Course, DeletePreview, Forecast, Rule } from "usher-policy";

export type Box = "manifests" | "bundle" | "newBundle" | "cluster";
export type Task = "check" | "place" | "apply" | "drain" | "delete" | "policy";

/** All that a person has put in. */
export interface Work extends Record<Box, string> {
  task: Task;
  namespace: string;
  complete: boolean;
  node: string;
  /** As `namespace/Kind.group/name`. */
  target: string;
  cascade: string;
}

export type Example = Partial<Work> & { title: string; notice: string };

export interface Remark {
  severity: "warn" | "deny";
  message: string;
  help?: string;
  rule?: Rule;
  box?: Box;
  line?: number;
  /** The object and the field. */
  subject?: string;
}

export interface Answer {
  tone: "good" | "warn" | "deny";
  summary: string;
  remarks?: Remark[];
  diffs?: { title: string; text: string }[];
  /** Sentences under the picture. */
  details?: string[];
  deleted?: DeletePreview;
  forecast?: Forecast;
  course?: Course;
  /** The cluster's nodes, each with the pods that it has. */
  nodes?: Map<string, string[]>;
  /** The entries of the Node or Delete list, as value and label. */
  choices?: { control: "node" | "target"; entries: [string, string][]; chosen: string };
}
