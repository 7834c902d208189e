/** Any Kubernetes object. An integer beyond 2^53 is a `bigint`, on the way in and on the way out. */
export interface KubernetesObject {
  apiVersion?: string;
  kind?: string;
  metadata?: { name?: string; namespace?: string; labels?: Record<string, string>; [field: string]: any };
  [field: string]: any;
}

/** The `request` of an AdmissionReview. */
export interface AdmissionRequest {
  operation: "CREATE" | "UPDATE" | "DELETE" | "CONNECT";
  namespace?: string;
  object?: KubernetesObject | null;
  oldObject?: KubernetesObject | null;
  [field: string]: unknown;
}

/** What every call throws. */
export interface UsherError extends Error {
  code: "invalidInput" | "invalidCluster" | "notFound" | "ambiguous" | "denied";
}

export interface UsherOptions {
  /** The release to answer for, such as "1.31". The default is that of a loaded snapshot, or else 1.34. */
  kubernetesVersion?: string;
  /** The time by which exemptions expire, such as "2031-03-01". The default is the time of each call. */
  now?: string | Date;
}

export interface LoadOptions {
  /** Of two objects with one name, the earlier origin wins. The default is `bundle`. */
  origin?: "bundle" | "cluster" | "manifest";
  /** For objects that name none. The default is `default`, here and below. */
  namespace?: string;
}

export interface CheckOptions {
  namespace?: string;
  /** What is not loaded does not exist. */
  complete?: boolean;
  /** Fill `notes` with why each preset did or did not match. */
  explain?: boolean;
}

export interface ReviewOptions extends Omit<CheckOptions, "namespace"> {
  /** Act as that webhook route. Without it: Kubernetes' own rules, mutation, then validation. */
  phase?: "mutate" | "validate";
}

export interface Finding {
  rule: string;
  severity: "warn" | "deny";
  /** Such as `spec.containers[0].env`. */
  path: string;
  /** The same field as a JSON Pointer. */
  pointer: string;
  message: string;
  help: string;
}

export interface Verdict {
  uid: string;
  namespace: string;
  allowed: boolean;
  patch: { op: "add" | "replace" | "remove"; path: string; value?: unknown }[];
  /** The object with the patch applied; null if it is denied or being deleted. */
  object: KubernetesObject | null;
  findings: Finding[];
  exempted: { finding: Finding; reason: string }[];
  notes: string[];
  /** The denials as one text. */
  message: string | null;
  warnings: string[];
  auditAnnotations: Record<string, string>;
}

export interface TextReport {
  allowed: boolean;
  findings: (Finding & { object: string; line: number })[];
  /** Where kubectl would silently lose a part of the text. */
  warnings: string[];
  /** The changes to the objects that are allowed, as a unified diff. */
  diff: string;
  /** The text with them applied; null if any object is denied. */
  mutated: string | null;
}

export interface PlaceOptions {
  namespace?: string;
  complete?: boolean;
  /** Each manifest starts from the loaded cluster, instead of seeing the earlier ones. */
  independent?: boolean;
}

/** Each `node` is a position in `nodes`, and each `cause` one in `causes`. */
export interface Placements {
  nodes: string[];
  causes: string[];
  pods: {
    manifest: number;
    namespace: string;
    name: string;
    priority: number;
    feasible: { node: number; interPodAffinity: number | null; nodeAffinity: number | null }[];
    rejected: { node: number; cause: number; detail: string }[];
    preemption: { node: number; victims: string[] } | null;
    /** The node on which later pods see it. */
    assumed: number | null;
    /** What it depends on that is not modelled. */
    notes: string[];
  }[];
}

export type Cascade = "background" | "foreground" | "orphan";

export interface PreviewOptions {
  namespace?: string;
  /** The default is the API's for the kind. */
  cascade?: Cascade;
  complete?: boolean;
  /** Explain the delete that is under way, instead of a new one. */
  why?: boolean;
}

export interface Preview {
  policy: Cascade;
  /** The target first. `parent` and `heldBy` are positions in this list. */
  objects: {
    uid: string;
    key: { apiVersion: string; kind: string; namespace: string; name: string };
    fate: "deleted" | "stuck" | "orphaned" | "survives" | "unrelated";
    reason: string;
    parent: number | null;
    /** 1 for the first to go. */
    order: number | null;
    heldBy: number | null;
    finalizers: string[] | null;
    /** The uids of the owners left, if its references change. */
    owners: string[] | null;
  }[];
  /** Whether another end is possible, by the collector's timing. */
  racy: boolean;
  notes: string[];
}

export interface Rule {
  id: string;
  level: "ignore" | "warn" | "deny";
  configurable: boolean;
  stock: boolean;
  summary: string;
  explanation: string;
}

export interface NextPod {
  /** Before admission. To compare two bundles, give this to the other's `nextPods`. */
  written: KubernetesObject;
  admitted: KubernetesObject;
  findings: Finding[];
}
