export interface ApplyOptions {
  namespace?: string;
  complete?: boolean;
  /** A KubeSchedulerConfiguration. */
  schedulerConfig?: object;
}

export interface ScheduleOptions extends ApplyOptions {
  /** Each manifest starts from the loaded cluster, instead of seeing the earlier ones. */
  independent?: boolean;
  /** So many pods of each workload, or with `max` as many more as fit. */
  replicas?: number | "max";
}

export interface ObjectKey {
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
}

/** Nodes are positions in `Forecast.nodes`, and each `cause` is one in `Forecast.causes`. */
export interface PodForecast {
  name: string;
  priority: number;
  qos: string;
  /** Why admission refuses it, so that it is never created. */
  refusal: string | null;
  tried: number;
  feasibleCount: number;
  feasible: number[];
  /** Each plugin's scores from 0 to 100, and their weighted sums, in the order of `feasible`. */
  scores: { plugin: string; weight: number; scores: number[] }[];
  totals: number[];
  best: number[];
  rejected: { node: number; cause: number; detail: string }[];
  preemption: { node: number; victims: string[] } | null;
  /** The node on which later pods see it. */
  assumed: number | null;
  diagnosis: string | null;
  /** Changes that were tried and let it run. Each `patch` is the text of a JSON Patch. */
  suggestions: { message: string; nodes: number[]; changes: { key: ObjectKey; patch: string }[] }[];
  notes: string[];
}

export interface Forecast {
  nodes: string[];
  causes: string[];
  workloads: {
    manifest: number;
    key: ObjectKey;
    pods: PodForecast[];
    /** Only with `replicas: "max"`. */
    capacity: { running: number; more: number; isExhausted: boolean } | null;
    whyNoPods: string | null;
    notes: string[];
  }[];
}

/** The arguments of `kubectl drain`. */
export interface DrainOptions extends Omit<ApplyOptions, "namespace"> {
  nodes?: string[];
  selector?: string;
  podSelector?: string;
  ignoreDaemonsets?: boolean;
  deleteEmptydirData?: boolean;
  force?: boolean;
  disableEviction?: boolean;
  /** Each node is drained alone. With neither `nodes` nor `selector`, all are tried. */
  each?: boolean;
}

/** Pods that get no further. A workload is `Kind/namespace/name` of their top owner. */
export interface HeldPods {
  workload: string;
  pods: number;
  reason: string;
}

/** How a drain or a rollout comes to its end. */
export interface Course {
  timeline: string[];
  pods: { name: string; workload: string; node: string | null; change: "stays" | "goes" | "starts" | "waits" }[];
  preempted: string[];
  /** Whether a tie or the order of events can change the end. */
  racy: boolean;
  notes: string[];
}

export interface DrainPreview {
  nodes: string[];
  completes: boolean;
  /** Whether kubectl would not start on some node, for want of a flag. */
  refused: boolean;
  blocked: HeldPods[];
  pending: HeldPods[];
  notCreated: HeldPods[];
  /** The evicted pods that nothing replaces. */
  lost: string[];
  course: Course;
}

export interface ApplyPreview {
  completes: boolean;
  workloads: {
    workload: string;
    completes: boolean;
    /** Its ready pods of the new template, its pods of any other, and those without a node. */
    updated: number;
    old: number;
    pending: number;
    reason: string | null;
    /** Changes that were played, and with which it completes. */
    suggestions: string[];
  }[];
  course: Course;
}

export interface DeleteOptions extends PreviewOptions {
  /** Each as `KIND/NAME`. */
  targets?: string[];
  /** More objects to delete. */
  manifests?: KubernetesObject[];
}

export interface DeletePreview {
  preview: Preview;
  /** So many of its first objects are the targets. */
  targets: number;
  /** The PersistentVolumes whose reclaim policy erases their data. */
  lostVolumes: { name: string; claim: string; size: string }[];
  /** Why the API server or usher's webhook refuses a delete. */
  refusal: string | null;
  completes: boolean;
}
