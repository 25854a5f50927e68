// What the rig asks of one cluster, and what it gets back.
export type EngineName = 'flux' | 'argocd';

/** The product's verdicts, mildest first. `gives-up` came up only once the rig did what a person would: run it again. */
export const OUTCOMES = ['clean', 'retries', 'gives-up', 'stuck'] as const;
export type Outcome = (typeof OUTCOMES)[number];

// biome-ignore lint/suspicious/noExplicitAny: the rig reads whatever the API server sends
export type Json = any;

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Json;
  [field: string]: Json;
}

/** How one commit ended. Units and objects are named `Kind/namespace/name`. */
export interface Ending {
  outcome: Outcome;
  /** The text of each failed attempt, by unit. */
  errors?: Record<string, string[]>;
  /** What each unit that did not come up said last. */
  notReady?: Record<string, string[]>;
  /** What each Pod that never started lacks. */
  podsWaiting?: Record<string, string[]>;
  deleted?: string[];
  recreated?: string[];
}

/** One cluster's life. */
export interface Run {
  /** What was made to start late, so that a race is lost. */
  hold?: string[];
  commits: Ending[];
}

/** Stands in for a controller: once a Pod with these labels runs, the objects at this API path become Ready. */
export interface Operator {
  pods: Record<string, string>;
  path: string;
}

/** In a commit, this file holds the kubectl command that `fix` has a person run before the merge. */
export const RUN_FIRST = 'run-first.txt';

export interface Job {
  engine: EngineName;
  entry: string;
  /** A folder for each commit. */
  commits: string[];
  /** Where there are several commits, these are held in each but the first. */
  hold: string[];
  /** Created before the first commit. */
  byHand: KubeObject[];
  operators: Operator[];
  /** These get a stand-in that renders nothing. */
  emptyCharts?: string[];
  /** Asks for `Report.groundwork`. */
  wantsGroundwork?: boolean;
  /** Asks for `Report.audits` and `Report.state`. */
  audit?: {
    /** The product's command. */
    cli: string;
    /** For each commit, the commands that a person runs once it has come up and has been audited. */
    commands: string[][][];
  };
  /** Ends the run once the cluster is at rest, with this command line for Node. Its output is `Report.asked`. */
  ask?: string[];
}

export interface Report {
  run: Run;
  versions: Record<string, string>;
  /** The charts and operators that the rig stood in for. */
  standIns: string[];
  /** The units that can be held, with those that provide something first. */
  units: string[];
  /** What else can be held, likewise: single requests, and the Pods of one Deployment. */
  requests?: string[];
  /** The CRDs, namespaces and ConfigMaps that the repository brought. */
  groundwork?: KubeObject[];
  /** What `coldstart audit` said after each commit. */
  audits?: Json[];
  /** What the cluster held in the end, as `stateOf` names it. */
  state?: string[];
  asked?: { output: string; objects: KubeObject[] };
}

/** Where a run finds its programs and keeps its files. */
export interface Site {
  controllers: string;
  /** Holds etcd's data and the keys of a cluster that has the engine's CRDs and nothing else. */
  prepared: string;
  work: string;
  /** Replaces every timeout of Flux, in seconds. */
  timeout: number;
}

export type Answer = { report: Report } | { cannotJudge: string } | { tooSlow: string } | { prepared: true };

/** The outcome would hang on something that the rig neither runs nor stands in for. */
export class CannotJudge extends Error {}

/** A timeout fired while the cluster was still at work, so the run shows only that the machine was busy. */
export class TooSlow extends Error {}
